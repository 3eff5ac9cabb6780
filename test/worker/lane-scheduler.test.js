import { expect, test } from "vitest";
import { LaneScheduler } from "../../src/worker/lane-scheduler.ts";

const CROWD = Array.from({ length: 200 }, (_, index) => 100 + index);

function addLane(scheduler, laneId, tenant, { at = laneId, proven = false, starved = false } = {}) {
  scheduler.identify(laneId, tenant, starved ? Infinity : at);
  scheduler.onClaim({ laneId, dueInMs: Infinity, proven, starved }, at);
}

function schedulerWithCrowd(options) {
  const scheduler = new LaneScheduler();
  for (const laneId of CROWD) addLane(scheduler, laneId, "crowd", options);
  return scheduler;
}

test("a proven lane goes ahead of a crowd, which then goes a few at a time", () => {
  const scheduler = schedulerWithCrowd();
  addLane(scheduler, 1, "crowd", { at: 500, proven: true });

  expect(scheduler.takeDue(500)).toEqual([1, 100, 101, 102, 103]);
  expect(scheduler.takeDue(510)).toEqual([104, 105, 106, 107]);
});

test("with no proven lane in sight, a crowd goes faster but still in short turns", () => {
  expect(schedulerWithCrowd().takeDue(500)).toHaveLength(16);
});

test.each([false, true])(
  "another tenant's lane is second in the next cycle (proven: %s)",
  (proven) => {
    const scheduler = schedulerWithCrowd({ proven });
    scheduler.takeDue(500);
    addLane(scheduler, 1, "other", { at: 501, proven });

    expect(scheduler.takeDue(501).indexOf(1)).toBe(1);
  },
);

test("cycles are short only while more than one tenant is active", () => {
  const scheduler = schedulerWithCrowd({ proven: true });
  addLane(scheduler, 1, "other", { at: 501, proven: true });

  expect([scheduler.takeDue(500).length, scheduler.cycleSize(500)]).toEqual([128, 512]);
  expect([scheduler.takeDue(501).length, scheduler.cycleSize(501)]).toEqual([5, 32]);
  scheduler.takeDue(502);
  expect([scheduler.takeDue(2000).length, scheduler.cycleSize(2000)]).toEqual([60, 512]);
});

test("lanes with results that do not fit in the cycle are claimed from in the next", () => {
  const scheduler = schedulerWithCrowd({ proven: true, at: Infinity });

  expect(scheduler.takeDue(500, CROWD)).toEqual(CROWD.slice(0, 128));
  expect(scheduler.takeDue(500).toSorted()).toEqual(CROWD.slice(128));
});

test("freed sockets wake the starved lanes of each tenant in turn", () => {
  const scheduler = schedulerWithCrowd({ starved: true });
  addLane(scheduler, 1, "other", { starved: true });
  scheduler.onWork(CROWD, 500);

  scheduler.wakeStarved(3, 500);

  expect(scheduler.takeDue(500).toSorted()).toEqual([1, 100, 101]);
});

test("a postponed lane waits for the next poll, whatever else wakes it", () => {
  const scheduler = new LaneScheduler();
  addLane(scheduler, 1, "one");
  scheduler.postpone(1);
  scheduler.onWork([1], 10);
  expect(scheduler.takeDue(10)).toEqual([]);

  scheduler.onPoll([], 20);

  expect(scheduler.takeDue(20)).toEqual([1]);
});

test("only so many idle lanes are remembered, and a forgotten one is looked up again", () => {
  const scheduler = new LaneScheduler();
  addLane(scheduler, 1, "waiting", { at: 60_000 });
  for (let laneId = 2; laneId <= 10_002; laneId++) {
    addLane(scheduler, laneId, "idle", { at: Infinity });
  }

  scheduler.onWork([1, 2, 3], 0);

  expect(scheduler.unidentified()).toEqual([2]);
});
