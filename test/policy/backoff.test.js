import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { backoff, curve, harderBackoff, waitRange } from "../../src/policy/backoff.ts";
import { seededRandom } from "../support/random.js";
import { retryRules } from "../support/rules.js";

/** Each jitter's range, written out from the documentation. */
const RANGES = {
  none: ({ v }) => [v, v],
  full: ({ v }) => [0, v],
  equal: ({ v }) => [v / 2, v],
  proportional: ({ v, rules }) => [v, v * (1 + rules.jitterRatio)],
  decorrelated: ({ rules: { baseMs, capMs }, previousMs }) => [
    Math.min(capMs, baseMs),
    Math.min(capMs, 3 * Math.max(previousMs, baseMs)),
  ],
};

const situations = fc.record({
  baseMs: fc.integer({ min: 1, max: 600_000 }),
  factor: fc.double({ min: 1, max: 100, noNaN: true }),
  capMs: fc.integer({ min: 1, max: 86_400_000 }),
  jitterRatio: fc.double({ min: 0, max: 1, noNaN: true }),
  failure: fc.oneof(fc.nat(12), fc.nat(10_000)),
  previousMs: fc.nat(86_400_000),
  draw: fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true }),
});

/** The Kolmogorov-Smirnov distance of samples from the uniform distribution on a range. */
function distanceFromUniform(samples, [min, max]) {
  const gaps = samples
    .toSorted((a, b) => a - b)
    .map((sample, index) =>
      Math.abs((sample - min) / (max - min) - (index + 0.5) / samples.length),
    );
  return Math.max(...gaps);
}

describe.each(Object.keys(RANGES))("%s jitter", (jitter) => {
  test("stays within its bounds, which waitRange reports", () => {
    const property = fc.property(situations, ({ failure, previousMs, draw, ...fields }) => {
      const rules = { ...retryRules({ jitter }), ...fields };
      const v = Math.min(rules.capMs, rules.baseMs * rules.factor ** failure);
      const [min, max] = RANGES[jitter]({ v, rules, previousMs });

      const wait = backoff(rules, failure, previousMs, () => draw);
      expect(wait).toBeGreaterThanOrEqual(min);
      expect(wait).toBeLessThanOrEqual(max + 1e-6);
      expect(waitRange(rules, failure, previousMs)).toEqual({
        minMs: expect.closeTo(min, 5),
        maxMs: expect.closeTo(max, 5),
      });
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

test.each(["full", "equal", "proportional", "decorrelated"])("%s jitter is uniform", (jitter) => {
  const rules = retryRules({ jitter });

  const property = fc.property(fc.nat(10), fc.nat(), (failure, seed) => {
    const random = seededRandom(seed);
    const v = 1000 * 2 ** failure;
    const samples = Array.from({ length: 2000 }, () => backoff(rules, failure, v, random));

    // A uniform source passes this distance in all but about one of 10,000 samples of this size.
    const range = RANGES[jitter]({ v, rules, previousMs: v });
    expect(distanceFromUniform(samples, range)).toBeLessThan(0.05);
  });
  fc.assert(property, { seed: 2, numRuns: 10 });
});

test("decorrelated jitter is cut off at the cap, not squeezed under it", () => {
  const rules = retryRules({ jitter: "decorrelated", base: "1s", cap: "2s" });
  const random = seededRandom(3);

  const samples = Array.from({ length: 4000 }, () => backoff(rules, 5, 2000, random));

  expect(samples.filter((wait) => wait === 2000).length / 4000).toBeCloseTo(0.8, 1);
});

test("a schedule ignores the cap, and repeats its last wait when pushed past its end", () => {
  const rules = retryRules({ schedule: ["5s", "2h"], cap: "1s", jitter: "none" });

  expect([0, 1, 3].map((failure) => curve(rules, failure))).toEqual([5000, 7_200_000, 7_200_000]);
});

test.each([
  ["none", 8000],
  ["full", 8000],
  ["decorrelated", 27_000],
])("a harder backoff with %s jitter reaches two steps further", (jitter, longest) => {
  expect(harderBackoff(retryRules({ jitter }), 1, 1000, () => 1)).toBe(longest);
});
