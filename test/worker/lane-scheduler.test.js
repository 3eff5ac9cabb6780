import { expect, test } from "vitest";
import { LaneScheduler } from "../../src/worker/lane-scheduler.ts";

function schedulerWithManyLanes() {
  const scheduler = new LaneScheduler();
  for (let laneId = 100; laneId < 300; laneId += 1) scheduler.schedule(laneId, laneId);
  return scheduler;
}

test("a proven lane goes ahead of a crowd, which then goes a few at a time", () => {
  const scheduler = schedulerWithManyLanes();
  scheduler.setProven(1, true);
  scheduler.schedule(1, 500);

  expect(scheduler.takeDue(500)).toEqual([1, 100, 101, 102, 103]);
  expect(scheduler.takeDue(510)).toEqual([104, 105, 106, 107]);
});

test("with no proven lane in sight, a crowd goes faster but still in short turns", () => {
  expect(schedulerWithManyLanes().takeDue(500)).toHaveLength(16);
});
