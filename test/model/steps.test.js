import { expect, test } from "vitest";
import { runInSteps } from "../../src/model/steps.ts";

function* work(log, name, count, stepMs = 0) {
  for (let step = 0; step < count; step += 1) {
    if (step > 0) yield;
    log.push(name);
    for (const end = performance.now() + stepMs; performance.now() < end; );
  }
  return name;
}

test("short work ends at once, and long work takes turns", async () => {
  const log = [];
  const results = [work(log, "a", 4), work(log, "b", 2), work(log, "c", 1)].map(runInSteps);
  expect(log.join("")).toBe("abc");

  expect(await Promise.all(results)).toEqual(["a", "b", "c"]);
  expect(log.join("")).toBe("abcabaa");
});

test("the event loop turns between slow steps, however many pieces of work there are", async () => {
  const log = [];
  const results = ["a", "b", "c"].map((name) => runInSteps(work(log, name, 2, 5)));
  setImmediate(() => log.push("!"));

  await Promise.all(results);
  expect(log.indexOf("!")).toBeLessThanOrEqual(4);
  expect(log).toContain("!");
});

test("work that throws fails alone", async () => {
  function* failing() {
    yield;
    throw new Error("broken on purpose");
  }

  const outcomes = await Promise.allSettled([failing(), work([], "a", 3)].map(runInSteps));

  expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
});
