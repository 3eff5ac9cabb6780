import fc from "fast-check";
import { expect, test } from "vitest";
import { classify } from "../../src/policy/classification.ts";
import { decide, reasonToGiveUp } from "../../src/policy/decision.ts";
import { retryRules } from "../support/rules.js";

const FIRST = { startedAt: 0, attempts: 1, lastWaitMs: null };
const DAY = 86_400_000;

const answer = (statusCode, ...retryAfter) => ({ kind: "response", statusCode, retryAfter });
const failure = (error, staleSocket) => ({ kind: "error", error, staleSocket });

function after(outcome, { retry, run = FIRST, now = 0, draw = 0.5 } = {}) {
  const rules = retryRules(retry);
  return decide(classify(outcome, rules.alsoRetry, now), run, rules, now, () => draw);
}

test("every status has the verdict of its row in the table", () => {
  for (let status = 200; status < 600; status += 1) {
    const { kind, reason } = after(answer(status));

    if (status < 300) expect(kind).toBe("succeeded");
    else if (status < 400 || status >= 500 || status === 408 || status === 429) {
      expect(kind).toBe("retry");
    } else expect(reason).toBe(status === 410 ? "gone" : "rejected");
  }
});

test.each(["timeout", "dns", "tls", "refused", "unreachable", "reset", "protocol", "other"])(
  "a %s error backs off",
  (kind) => expect(after(failure(kind))).toEqual({ kind: "retry", waitMs: 500, basis: "backoff" }),
);

test("a forbidden address is dead", () => {
  expect(after(failure("blocked"))).toEqual({ kind: "dead", reason: "blocked" });
});

test("an interrupted attempt or a stale socket is retried at once, within maxAttempts", () => {
  for (const outcome of [failure("interrupted"), failure("reset", true)]) {
    expect(after(outcome)).toMatchObject({ kind: "retry", waitMs: 0 });
    expect(after(outcome, { retry: { maxAttempts: 1 } })).toMatchObject({ reason: "exhausted" });
  }
});

test("Retry-After counts only on a status that is retried, and holds only on 429 and 503", () => {
  const holdOf = (status) => classify(answer(status, "30"), [403], 0).holdMs;

  expect([429, 503, 500, 302, 403].map(holdOf)).toEqual([30_000, 30_000, 0, 0, 0]);
  expect(after(answer(403, "30"))).toMatchObject({ reason: "rejected" });
  expect(after(answer(403, "30"), { retry: { alsoRetry: [403] }, draw: 0 }).waitMs).toBe(30_000);
});

test("jitter adds at most a tenth to Retry-After, and never carries it past maxAge", () => {
  const seconds = fc.oneof(fc.integer({ min: 1, max: 86_400 }), fc.constant(86_400));
  const draws = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });

  const property = fc.property(seconds, draws, (asked, draw) => {
    const { waitMs } = after(answer(503, `${asked}`), { draw });
    expect(waitMs).toBeGreaterThanOrEqual(asked * 1000);
    expect(waitMs).toBeLessThanOrEqual(Math.min(asked * 1100, DAY));
    expect(after(answer(503, `${asked}`), { draw, retry: { jitter: "none" } }).waitMs).toBe(
      asked * 1000,
    );
  });
  fc.assert(property, { seed: 1 });
});

test("Retry-After beyond maxAge is dead", () => {
  expect(after(answer(429, "3601"), { now: DAY - 3_600_000 })).toMatchObject({ reason: "expired" });
});

test("an untried delivery expires only while the breaker is not closed", () => {
  const untried = { ...FIRST, attempts: 0 };

  expect(reasonToGiveUp(untried, retryRules(), true, 2 * DAY)).toBeNull();
  expect(reasonToGiveUp(untried, retryRules(), false, 2 * DAY)).toBe("expired");
  expect(reasonToGiveUp(FIRST, retryRules(), true, 2 * DAY)).toBe("expired");
  expect(reasonToGiveUp(FIRST, retryRules(), false, DAY)).toBeNull();
});
