import { expect, test } from "vitest";
import { PendingCompletions } from "../../src/worker/pending-completions.ts";

const lanesOf = (completions) => completions.map(({ lease }) => lease.laneId);

test("a cycle takes a few results of each tenant, and all that have waited a second", () => {
  const pending = new PendingCompletions((laneId) => (laneId < 10 ? "many" : "few"));
  for (const laneId of [1, 2, 3, 4, 5, 6, 7, 10]) pending.add({ lease: { laneId }, result: {} }, 0);

  expect(lanesOf(pending.take(2, 0))).toEqual([1, 2, 10]);
  expect(lanesOf(pending.take(2, 999))).toEqual([3, 4]);
  expect(lanesOf(pending.take(2, 1000))).toEqual([5, 6, 7]);
  expect(pending.count).toBe(0);
});

test("a cycle takes every lease that was not sent", () => {
  const pending = new PendingCompletions(() => "one");
  for (const laneId of [1, 2, 3]) pending.add({ lease: { laneId }, result: {} }, 0);
  for (const laneId of [4, 5, 6]) pending.add({ lease: { laneId }, result: null }, 0);

  expect(lanesOf(pending.take(2, 0))).toEqual([1, 2, 4, 5, 6]);
});
