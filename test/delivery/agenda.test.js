import fc from "fast-check";
import { expect, test } from "vitest";
import { Agenda } from "../../src/delivery/agenda.ts";

test("each lane comes up once, at the earliest time suggested for it, in order", () => {
  const suggestions = fc.array(fc.tuple(fc.nat(20), fc.nat(1000)), { maxLength: 100 });

  const property = fc.property(suggestions, fc.nat(1000), (pairs, now) => {
    const agenda = new Agenda();
    const earliest = new Map();
    for (const [laneId, at] of pairs) {
      agenda.suggest(laneId, at);
      earliest.set(laneId, Math.min(at, earliest.get(laneId) ?? at));
    }
    const times = [...earliest.values()].sort((a, b) => a - b);

    const due = agenda.takeDue(now, Infinity).map((laneId) => earliest.get(laneId));

    expect(due).toEqual(times.filter((at) => at <= now));
    expect(agenda.nextAt()).toBe(times.find((at) => at > now) ?? Infinity);
  });
  fc.assert(property, { seed: 1 });
});

test("no lane is lost when superseded entries are cleared out", () => {
  const agenda = new Agenda();
  agenda.suggest(1, 9000);

  for (let at = 5000; at > 0; at -= 1) agenda.suggest(2, at);

  expect(agenda.takeDue(9000, 10)).toEqual([2, 1]);
});
