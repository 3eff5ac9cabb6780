import { applyTransform, EventVariables, problemOf } from "../../dist/expressions/expressions.js";
import { COSTLY } from "../../test/expressions/costly.js";
import { atMost, formatMs } from "../support/checks.js";
import { percentile } from "../support/statistics.js";

const RUNS = 9;

/** How long each expression that is built to be slow holds the event loop at once. */
export async function costlyExpressions() {
  const checks = [];
  for (const [name, [body, json = "{}"]] of Object.entries(COSTLY)) {
    const payload = Buffer.from(json);
    const event = { createdAt: 0, contentEncoding: null, size: payload.length, payload };
    const variables = new EventVariables(event);
    await variables.read(true);

    const holds = [];
    for (let run = 0; run < RUNS; run += 1) {
      const work = () => problemOf(body, "transform") ?? applyTransform({ body }, variables);
      holds.push(await longestHoldOf(work));
    }
    checks.push(atMost(`Event loop held by ${name}`, 10, percentile(holds, 0.5), formatMs));
  }
  return checks;
}

async function longestHoldOf(work) {
  let [longestMs, lastAt, isOver] = [0, performance.now(), false];
  const watching = (async () => {
    while (!isOver) {
      await new Promise(setImmediate);
      longestMs = Math.max(longestMs, performance.now() - lastAt);
      lastAt = performance.now();
    }
  })();
  await work();
  isOver = true;
  await watching;
  return longestMs;
}
