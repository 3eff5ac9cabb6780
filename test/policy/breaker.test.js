import { expect, test } from "vitest";
import { CLOSED, disablesAt, onAlive, onFailure, onTime } from "../../src/policy/breaker.ts";

const rules = {
  failures: 2,
  cooldownMs: 2000,
  maxCooldownMs: 10_000,
  probes: 2,
  disableAfterMs: 500,
};
const opened = onFailure(onFailure(CLOSED, rules, 50), rules, 100);
const halfOpen = onTime(opened, 2100);

test("it opens on the last of the failures in a row, and not before", () => {
  expect(onFailure(CLOSED, rules, 50).state).toBe("closed");
  expect(opened).toMatchObject({ state: "open", since: 100, until: 2100 });
});

test("a sign of life ends the streak", () => {
  const interrupted = onAlive(onFailure(CLOSED, rules, 0), rules);
  expect(onFailure(interrupted, rules, 0).state).toBe("closed");
});

test("only the end of the cooldown moves an open breaker", () => {
  expect(onAlive(opened, rules)).toBe(opened);
  expect(onFailure(opened, rules, 200)).toBe(opened);
  expect(onTime(opened, 2099)).toBe(opened);
  expect(halfOpen.state).toBe("half-open");
});

test("it closes when every probe has passed", () => {
  const afterOne = onAlive(halfOpen, rules);
  expect(afterOne.state).toBe("half-open");
  expect(onAlive(afterOne, rules)).toEqual(CLOSED);
});

test("each failed probe doubles the cooldown, up to the longest, within the same outage", () => {
  const cooldowns = [];
  let breaker = opened;
  for (let probe = 0; probe < 4; probe++) {
    const now = breaker.until;
    breaker = onFailure(onTime(breaker, now), rules, now);
    cooldowns.push(breaker.until - now);
  }
  expect(cooldowns).toEqual([4000, 8000, 10_000, 10_000]);
  expect(breaker.since).toBe(100);
});

test("a destination is disabled only while its breaker stays unclosed", () => {
  expect(disablesAt(opened, rules)).toBe(600);
  expect(disablesAt(halfOpen, rules)).toBe(600);
  expect(disablesAt(CLOSED, rules)).toBe(Infinity);
  expect(disablesAt(opened, { ...rules, disableAfterMs: null })).toBe(Infinity);
  expect(disablesAt(opened, null)).toBe(Infinity);
});

test("only the time since the receiver's own failure counts towards disabling it", () => {
  const rules = { failures: 1, cooldownMs: 10, maxCooldownMs: 10, probes: 1, disableAfterMs: 500 };
  const probeFails = (breaker, at, isProxy) => onFailure(onTime(breaker, at), rules, at, isProxy);

  const proxyDown = probeFails(onFailure(CLOSED, rules, 0), 100, true);
  expect(disablesAt(proxyDown, rules)).toBe(Infinity);
  const receiverDown = probeFails(probeFails(proxyDown, 9000, false), 9100, false);
  expect([disablesAt(receiverDown, rules), receiverDown.since]).toEqual([9500, 0]);
});
