import fc from "fast-check";
import { expect, test } from "vitest";
import { count, onHold, onStart, slowStart, UNLIMITED } from "../../src/policy/pace.ts";
import { perSecondAt } from "../../src/policy/slowdown.ts";

/** Starts evenly spaced requests, at the pace but at most `demand` a second, until `isDone`. */
function send({ pace, now }, { demand = 200, isRefused = () => false }, isDone) {
  const state = { pace, now };
  for (let sent = 0; !isDone(state); sent++) {
    const perSecond = Math.min(demand, rateOf(state) ?? Infinity);
    state.now += 1000 / perSecond;
    state.pace = onStart(state.pace, 1, state.now);
    if (isRefused(sent)) state.pace = count(state.pace, { requests: 0, refused: 1 }, state.now + 1);
  }
  return state;
}

const rateOf = ({ pace, now }, laterMs = 0) => perSecondAt(pace.slowdown, now + laterMs);
const every = (nth) => ({ isRefused: (sent) => sent % nth === 0 });
const untilTrial = ({ pace }) => pace.trial !== null;
const untilTrialEnds = ({ pace }) => pace.trial === null;
const until = (time) => (state) => state.now >= time;

const healthy = send({ pace: UNLIMITED, now: 0 }, {}, until(5000));
const cut = send(healthy, every(2), untilTrial);

test("an unlimited pace stays so while nothing is refused", () => {
  expect(rateOf(healthy)).toBeNull();
});

test("a slow start goes from 10 to 200 a second in about three seconds", () => {
  const started = { pace: slowStart(UNLIMITED, 0), now: 0 };
  expect(rateOf(started, 300)).toBe(10);
  expect(rateOf(started, 3000)).toBeLessThan(200);
  expect(rateOf(started, 4000)).toBeGreaterThan(200);
});

test("refusals cut the pace to less than was sent", () => {
  expect(rateOf(cut)).toBeLessThan(0.9 * 200);
  expect(rateOf(cut)).toBeGreaterThan(0.9 * 100);
});

test("refusals that a cut removes leave the pace just under what was taken", () => {
  const settled = send(cut, {}, untilTrialEnds);
  expect(rateOf(settled)).toBeCloseTo(0.95 * cut.pace.trial.takenPerSecond);
});

test("the pace stays near a capacity for longer once it has found the same one twice", () => {
  const once = send(cut, {}, untilTrialEnds);
  const again = send(send(once, every(8), untilTrial), {}, untilTrialEnds);

  expect(rateOf(once, 2000) / rateOf(once)).toBeGreaterThan(1.5);
  expect(rateOf(again, 2000) / rateOf(again)).toBeLessThan(1.1);
});

test("refusals that survive a cut undo it, and cause no other for a minute", () => {
  const undone = send(cut, every(2), untilTrialEnds);
  expect(rateOf(undone)).toBeNull();

  const nextTrialInMs = send(undone, every(2), untilTrial).now - undone.now;
  expect(nextTrialInMs).toBeGreaterThan(60_000);
  expect(nextTrialInMs).toBeLessThan(63_000);
});

test("an idle hour within a round is not taken for a slow receiver", () => {
  const rested = { pace: healthy.pace, now: healthy.now + 3_600_000 };
  expect(rateOf(send(rested, every(2), untilTrial))).toBeGreaterThan(20);
});

test("a receiver that refuses everything gets a slow start, not a crawl", () => {
  const refused = send(healthy, every(1), until(20_000));
  expect(rateOf(refused)).toBeGreaterThanOrEqual(10);
  expect(rateOf(refused)).toBeLessThan(50);
});

test("a flood of instant refusals slows an unlimited lane within a tenth of a second", () => {
  const flooded = send({ pace: UNLIMITED, now: 0 }, { demand: 4000, ...every(2) }, untilTrial);
  expect(rateOf(flooded)).toBeLessThan(2000);
  expect(flooded.now).toBeLessThan(100);
});

test("a hold slows the pace by a fifth, which rises again only after the hold", () => {
  const { pace, now } = cut;
  const held = { pace: onHold(pace, now + 60_000, now), now };
  expect(rateOf(held, 60_000)).toBeCloseTo(0.8 * rateOf(cut));
});

test("whatever came before, the pace is unlimited 13 s after the last request", () => {
  const step = fc.record({
    demand: fc.constantFrom(0.5, 3, 20, 200),
    nth: fc.constantFrom(1, 2, 5, Infinity),
    forMs: fc.integer({ min: 100, max: 6000 }),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
      let state = { pace: UNLIMITED, now: 0 };
      for (const { demand, nth, forMs } of steps) {
        state = send(state, { demand, ...every(nth) }, until(state.now + forMs));
        expect(rateOf(state) ?? 1).toBeGreaterThanOrEqual(0.95);
      }
      expect(rateOf(state, 13_000)).toBeNull();
    }),
    { seed: 1 },
  );
});
