import { expect, test } from "vitest";
import { effectiveSettings, toRules } from "../../src/model/effective-settings.ts";
import { PRESET_NAMES } from "../../src/model/presets.ts";
import { effectiveSettingsSchema } from "../../src/model/settings.ts";
import { curve } from "../../src/policy/backoff.ts";

const retryOf = (own, defaults) => effectiveSettings({ retry: own }, { retry: defaults }).retry;

test("a field comes from the destination, then its preset, then the defaults, then the built-in", () => {
  const defaults = { base: "9s", cap: "9m", maxAge: "9h" };

  expect(retryOf({ preset: "fast", base: "3s" }, defaults)).toMatchObject({
    base: "3s",
    cap: "60s",
    maxAge: "9h",
    jitter: "full",
  });
});

test.each(PRESET_NAMES)("the preset %s is a valid policy", (preset) => {
  expect(
    effectiveSettingsSchema.safeParse(effectiveSettings({ retry: { preset } })).error,
  ).toBeUndefined();
});

test("standard-webhooks makes ten attempts over 75:35:05", () => {
  const { retry } = toRules(effectiveSettings({ retry: { preset: "standard-webhooks" } }));

  expect(retry).toMatchObject({ maxAttempts: 10, maxAgeMs: null });
  expect(retry.scheduleMs.reduce((a, b) => a + b)).toBe((75 * 3600 + 35 * 60 + 5) * 1000);
});

test.each(["default", "patient"])(
  "%s has the attempts to last its age, at average waits",
  (preset) => {
    const { retry } = toRules(effectiveSettings({ retry: { preset } }));

    const waits = Array.from({ length: retry.maxAttempts - 1 }, (_, n) => curve(retry, n) / 2);

    expect(waits.reduce((a, b) => a + b)).toBeGreaterThan(retry.maxAgeMs);
  },
);

test("a schedule sets the number of attempts, which maxAttempts can only lower", () => {
  const schedule = ["1s", "2s", "3s"];

  expect(retryOf({ schedule }, { maxAttempts: 2 }).maxAttempts).toBe(4);
  expect(retryOf({ schedule, preset: "none" }).maxAttempts).toBe(4);
  expect(retryOf({ schedule, maxAttempts: 2 }).maxAttempts).toBe(2);
  expect(retryOf({ schedule, maxAttempts: 80 }).maxAttempts).toBe(4);
});

test("a curve on the destination replaces a schedule in the defaults", () => {
  const defaults = { preset: "standard-webhooks" };

  expect(retryOf({ preset: "fast" }, defaults)).toMatchObject({ schedule: null, maxAttempts: 8 });
  expect(retryOf({ base: "2s" }, defaults)).toMatchObject({ schedule: null, maxAttempts: 80 });
  expect(retryOf({ jitter: "none" }, defaults).schedule).toHaveLength(9);
});

test("a destination can turn the breaker on or off against the defaults", () => {
  expect(effectiveSettings({}, { breaker: false }).breaker).toBe(false);
  expect(effectiveSettings({ breaker: false }, { breaker: { probes: 2 } }).breaker).toBe(false);
  expect(effectiveSettings({ breaker: { probes: 2 } }, { breaker: false }).breaker.probes).toBe(2);
});
