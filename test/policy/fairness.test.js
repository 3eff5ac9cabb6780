import { expect, test } from "vitest";
import { addLoad, roomOf } from "../../src/operations/dispatch/in-flight-load.ts";
import { capacityOf, fits, loadOf, NO_USAGE, negate } from "../../src/policy/fairness.ts";

const MEGABYTE = 1024 * 1024;
const SMALL = loadOf(1000);

function idleWorker(maxSockets = Infinity) {
  const capacity = capacityOf(maxSockets);
  return { capacity, worker: NO_USAGE, tenants: new Map(), lanes: new Map() };
}

let nextLaneId = 1;

function newLane(tenant, proven = true) {
  return { laneId: nextLaneId++, tenant, proven };
}

/** `tenantOf` gets each lane's index. */
function newLanes(count, proven, tenantOf = () => "heavy") {
  return Array.from({ length: count }, (_, index) => newLane(tenantOf(index), proven));
}

/** Lets lanes take turns until none can take more, as lanes that hang do. */
function hang(lanes, load = SMALL, inFlight = idleWorker()) {
  for (let before = null; before !== inFlight.worker; ) {
    before = inFlight.worker;
    for (const lane of lanes) {
      if (fits(load, roomOf(inFlight, lane))) addLoad(inFlight, lane, load);
    }
  }
  return inFlight;
}

/** How many requests one more tenant could have in flight to one destination. */
function socketsForNewcomer(inFlight, proven = true) {
  const lane = newLane("newcomer", proven);
  return hang([lane], SMALL, structuredClone(inFlight)).lanes.get(lane.laneId)?.sockets ?? 0;
}

test.each([1, 10, 200, 500])(
  "%i healthy lanes that hang at once leave room for another of their tenant",
  (count) => {
    const inFlight = hang(newLanes(count, true));

    expect(fits(SMALL, roomOf(inFlight, newLane("heavy")))).toBe(true);
  },
);

test("a tenant that is alone gets about seven eighths of the sockets, and a newcomer gets 64 at once", () => {
  const inFlight = hang(newLanes(500, true));

  expect(inFlight.worker.all.sockets).toBeGreaterThanOrEqual(1790);
  expect(socketsForNewcomer(inFlight)).toBeGreaterThanOrEqual(64);
});

test("twenty tenants that hang one after another leave room for one more", () => {
  const inFlight = idleWorker();
  for (let tenant = 0; tenant < 20; tenant += 1) {
    hang(
      newLanes(500, true, () => `heavy-${tenant}`),
      SMALL,
      inFlight,
    );
  }

  expect(socketsForNewcomer(inFlight)).toBeGreaterThanOrEqual(2);
});

test("two busy tenants end with equal shares, though one came first and has more lanes", () => {
  const first = newLanes(100, true, () => "first");
  const lanes = [...first, ...newLanes(40, true, () => "second")];
  const inFlight = hang(first);

  // One request finishes at a time, and the first tenant always asks first.
  for (let round = 0; round < 30; round += 1) {
    for (const lane of lanes) {
      if (inFlight.lanes.has(lane.laneId)) addLoad(inFlight, lane, negate(SMALL));
      hang(lanes, SMALL, inFlight);
    }
  }

  const shares = [...inFlight.tenants.values()].map(({ all }) => all.sockets);
  expect(Math.min(...shares) / Math.max(...shares)).toBeGreaterThan(0.7);
});

test("a thousand new lanes that hang leave half of the sockets, and room for a newcomer", () => {
  const inFlight = hang(newLanes(1000, false));

  expect(roomOf(inFlight, newLane("other")).sockets).toBeGreaterThanOrEqual(1024);
  expect(fits(SMALL, roomOf(inFlight, newLane("heavy", false)))).toBe(true);
});

test("any number of one tenant's new lanes leave room for another tenant's new lane", () => {
  expect(socketsForNewcomer(hang(newLanes(5000, false)), false)).toBeGreaterThanOrEqual(1);
});

test("any number of new or failing lanes leave a quarter of the sockets to healthy ones", () => {
  const inFlight = hang(newLanes(5000, false, String));

  expect(roomOf(inFlight, newLane("other")).sockets).toBe(512);
});

test("new or failing lanes with huge payloads leave a quarter of the bytes to healthy ones", () => {
  const inFlight = hang(newLanes(50, false, String), loadOf(25 * MEGABYTE));

  expect(roomOf(inFlight, newLane("other")).bytes).toBeGreaterThanOrEqual(32 * MEGABYTE);
});

test("one tenant's large payloads leave room for another's 25 MB", () => {
  const inFlight = hang(newLanes(500, true), loadOf(MEGABYTE));

  expect(fits(loadOf(25 * MEGABYTE), roomOf(inFlight, newLane("other", false)))).toBe(true);
});

test("bytes in flight are bounded", () => {
  const inFlight = hang(newLanes(50, true, String), loadOf(25 * MEGABYTE));

  expect(inFlight.worker.all.bytes).toBeLessThanOrEqual(128 * MEGABYTE);
});

test("a lane alone can reach the highest concurrency allowed", () => {
  expect(hang([newLane("alone")]).worker.all.sockets).toBeGreaterThanOrEqual(1000);
});

test.each([1, 2, 10, 150])("a worker with %i sockets sends, and uses no more", (maxSockets) => {
  const used = (proven) =>
    hang(newLanes(500, proven, String), SMALL, idleWorker(maxSockets)).worker.all.sockets;

  expect(used(true)).toBe(maxSockets);
  expect(used(false)).toBe(Math.ceil(0.75 * maxSockets));
});

test("an idle worker has room for any payload, and is idle again after it", () => {
  const [inFlight, lane, load] = [idleWorker(), newLane("one", false), loadOf(200 * MEGABYTE)];
  expect(fits(load, roomOf(inFlight, lane))).toBe(true);

  addLoad(inFlight, lane, load);
  addLoad(inFlight, lane, negate(load));

  expect(inFlight).toEqual(idleWorker());
});
