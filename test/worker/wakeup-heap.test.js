import fc from "fast-check";
import { expect, test } from "vitest";
import { WakeupHeap } from "../../src/worker/wakeup-heap.ts";

test("each lane comes up once, at the earliest time suggested for it, in order", () => {
  const suggestions = fc.array(fc.tuple(fc.nat(20), fc.nat(1000)), { maxLength: 100 });

  const property = fc.property(suggestions, fc.nat(1000), (pairs, now) => {
    const heap = new WakeupHeap();
    const earliest = new Map();
    for (const [laneId, at] of pairs) {
      heap.schedule(laneId, at);
      earliest.set(laneId, Math.min(at, earliest.get(laneId) ?? at));
    }
    const times = [...earliest.values()].sort((a, b) => a - b);

    const due = heap.takeDue(now, Infinity).map((laneId) => earliest.get(laneId));

    expect(due).toEqual(times.filter((at) => at <= now));
    expect(heap.nextAt()).toBe(times.find((at) => at > now) ?? Infinity);
  });
  fc.assert(property, { seed: 1 });
});

test("no lane is lost when superseded entries are cleared out", () => {
  const heap = new WakeupHeap();
  heap.schedule(1, 9000);

  for (let at = 5000; at > 0; at -= 1) heap.schedule(2, at);

  expect(heap.takeDue(9000, 10)).toEqual([2, 1]);
});
