import { expect, test } from "vitest";
import { onHold, onResult, SLOW_START, UNLIMITED } from "../../src/policy/pace.ts";

const AT_200 = { ...UNLIMITED, perSecond: 200 };

/** Feeds evenly spaced results until a round ends. Every `refuseEvery`th is refused. */
function afterRound(pace, perSecond, refuseEvery = Infinity) {
  let next = { ...pace, lastResultAt: pace.lastResultAt ?? 0 };
  let count = 0;
  do {
    const refused = refuseEvery !== Infinity && count++ % refuseEvery === 0;
    next = onResult(next, refused, next.lastResultAt + 1000 / perSecond);
  } while (next.round.results > 0);
  return next;
}

test("an unlimited pace stays so while nothing is refused", () => {
  expect(afterRound(UNLIMITED, 500).perSecond).toBeNull();
});

test("a slow start goes from 10 to 200 a second in about four seconds", () => {
  let pace = SLOW_START;
  while (pace.perSecond < 200) pace = afterRound(pace, pace.perSecond);
  expect(pace.lastResultAt).toBeGreaterThan(3000);
  expect(pace.lastResultAt).toBeLessThan(5000);
});

test("a pace does not grow far past the rate in use", () => {
  let pace = SLOW_START;
  for (let round = 0; round < 200; round++) pace = afterRound(pace, Math.min(50, pace.perSecond));
  expect(pace.perSecond).toBeCloseTo(80);
});

test("refusals cut the pace to less than was taken", () => {
  expect(afterRound(AT_200, 200, 4).perSecond).toBeCloseTo(0.9 * 150);
});

test("refusals that a cut removes leave the pace just under capacity, growing gently", () => {
  const cut = afterRound(AT_200, 200, 4);
  const settled = afterRound(cut, cut.perSecond);
  expect(settled.perSecond).toBeCloseTo(0.95 * 150);
  expect(afterRound(settled, settled.perSecond).perSecond).toBeLessThan(144);
});

test("refusals that survive a cut undo it, and do not cause the next", () => {
  const cut = afterRound(AT_200, 200, 5);
  const restored = afterRound(cut, cut.perSecond, 5);
  expect(cut.perSecond).toBeLessThan(150);
  expect(restored.perSecond).toBeGreaterThan(185);
  expect(afterRound(restored, restored.perSecond, 5).perSecond).toBeGreaterThan(200);
});

test("refusals that survive a cut leave an unlimited pace unlimited", () => {
  const cut = afterRound(UNLIMITED, 200, 5);
  expect(cut.perSecond).toBeLessThan(150);
  expect(afterRound(cut, cut.perSecond, 5).perSecond).toBeNull();
});

test("a pace in full use grows, even when a slow store lets few turns happen", () => {
  let pace = { ...AT_200, lastResultAt: 0 };
  for (let turn = 1; turn <= 10; turn++) {
    for (let result = 0; result < 9; result++) pace = onResult(pace, false, turn * 100);
  }
  expect(pace.perSecond).toBeGreaterThan(240);
});

test("an idle hour within a round is not taken for a slow receiver", () => {
  const beforeRest = onResult(AT_200, true, 0);
  const afterRest = onResult(beforeRest, false, 3_600_000);
  expect(afterRound(afterRest, 200, 4).perSecond).toBeGreaterThan(60);
});

test("a moment of refusing everything leads to a slow start, not a crawl", () => {
  expect(afterRound(AT_200, 200, 1)).toMatchObject({ perSecond: 10, growth: SLOW_START.growth });
});

test("a flood of instant refusals slows an unlimited lane within a tenth of a second", () => {
  const pace = afterRound(UNLIMITED, 4000, 2);
  expect(pace.perSecond).toBeLessThan(2000);
  expect(pace.lastResultAt).toBeLessThan(100);
});

test("each hold slows the pace, but never below that of a slow start", () => {
  expect(onHold(UNLIMITED, 0).perSecond).toBe(100);
  expect(onHold(AT_200, 0).perSecond).toBe(160);
  expect(onHold(SLOW_START, 0).perSecond).toBe(10);
});
