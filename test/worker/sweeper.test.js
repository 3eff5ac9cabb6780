import { expect, test } from "vitest";
import { SILENT } from "../../src/model/logger.ts";
import { Sweeper } from "../../src/worker/sweeper.ts";
import { eventually } from "../support/client.js";

/** Lanes below 10 are of one tenant, and the rest of another. Lane 0 cannot be swept. */
async function sweepOrder(laneIds) {
  const swept = [];
  async function sweepLane(laneId) {
    swept.push(laneId);
    if (laneId === 0) throw new Error("broken on purpose");
    return { finished: 0 };
  }

  const sweeper = new Sweeper({ sweepLane }, SILENT, (laneId) => (laneId < 10 ? "many" : "few"));
  for (const laneId of laneIds) sweeper.add(laneId);
  await eventually(() => swept.length >= laneIds.length);
  await sweeper.stop();
  return swept.slice(0, laneIds.length);
}

test("tenants take turns at being swept", async () => {
  expect(await sweepOrder([1, 2, 3, 4, 10, 11])).toEqual([1, 10, 2, 11, 3, 4]);
});

test("a sweep that fails stops no other", async () => {
  expect(await sweepOrder([0, 1, 2])).toEqual([0, 1, 2]);
});
