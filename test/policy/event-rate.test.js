import fc from "fast-check";
import { expect, test } from "vitest";
import { costMsOf, waitMsFor } from "../../src/policy/event-rate.ts";

const sends = fc.array(fc.record({ gapMs: fc.nat(300), count: fc.integer({ min: 1, max: 40 }) }));

test("no more is accepted than the rate, one burst and one batch, and a stated wait is enough", () => {
  const property = fc.property(fc.integer({ min: 1, max: 100 }), sends, (perSecond, all) => {
    let [now, paidUntil, accepted] = [0, 0, 0];
    for (const { gapMs, count } of all) {
      now += gapMs;
      const costMs = costMsOf(count, perSecond);
      const waitMs = waitMsFor(costMs, paidUntil, now);
      expect(waitMsFor(costMs, paidUntil, now + waitMs)).toBe(0);
      if (waitMs > 0) continue;

      paidUntil = Math.max(paidUntil, now) + costMs;
      accepted += count;
      expect(accepted).toBeLessThanOrEqual(
        (perSecond * now) / 1000 + Math.max(perSecond, count) + 0.01,
      );
    }
  });
  fc.assert(property, { seed: 1 });
});
