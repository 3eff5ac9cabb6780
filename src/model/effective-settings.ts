import type { Rules } from "../policy/rules.ts";
import { parseDuration } from "./duration.ts";
import { invalidField } from "./errors.ts";
import { DEFAULT_RETRY, PRESETS } from "./presets.ts";
import type { EffectiveSettings, Settings } from "./settings.ts";

type Retry = NonNullable<Settings["retry"]>;
type EffectiveRetry = EffectiveSettings["retry"];

const RETRIABLE_4XX = Array.from({ length: 100 }, (_, index) => 400 + index).filter(
  (status) => status !== 410,
);

const BUILT_IN = {
  timeout: "15s",
  retry: { preset: null, ...DEFAULT_RETRY, schedule: null, jitterRatio: 0.3 },
  breaker: { failures: 20, cooldown: "2s", maxCooldown: "1m", probes: 1, disableAfter: "5d" },
  limits: { concurrency: 64, perSecond: null },
} satisfies EffectiveSettings;

/**
 * Merges settings. In order of priority: the destination's, its preset, the gateway's, built-in.
 */
export function effectiveSettings(own: Settings, defaults: Settings = {}): EffectiveSettings {
  const breakerOff = (own.breaker ?? defaults.breaker) === false;
  return {
    timeout: own.timeout ?? defaults.timeout ?? BUILT_IN.timeout,
    retry: effectiveRetry(own.retry ?? {}, defaults.retry ?? {}),
    breaker: breakerOff ? false : { ...BUILT_IN.breaker, ...defaults.breaker, ...own.breaker },
    limits: { ...BUILT_IN.limits, ...defaults.limits, ...own.limits },
  };
}

function effectiveRetry(own: Retry, defaults: Retry): EffectiveRetry {
  const layers = [presetOf(defaults), defaults, presetOf(own), own];
  const retry = layers.reduce(overlay, BUILT_IN.retry);
  if (!retry.schedule) return retry;

  return {
    ...retry,
    maxAttempts: Math.min(retry.maxAttempts, retry.schedule.length + 1),
    maxAge: { ...defaults, ...own }.maxAge ?? null,
  };
}

function presetOf({ preset }: Retry): Retry {
  return preset ? PRESETS[preset] : {};
}

/**
 * Applies one layer of settings. A `schedule` also sets `maxAttempts`, and `base` or `factor`
 * removes a schedule that a lower layer set.
 */
function overlay(below: EffectiveRetry, layer: Retry): EffectiveRetry {
  if (layer.schedule) return { ...below, maxAttempts: layer.schedule.length + 1, ...layer };

  const drawsCurve = (layer.base ?? layer.factor) !== undefined || layer.schedule === null;
  if (!drawsCurve || !below.schedule) return { ...below, ...layer, schedule: below.schedule };
  return { ...below, maxAttempts: DEFAULT_RETRY.maxAttempts, ...layer, schedule: null };
}

/**
 * Refuses decorrelated jitter with a schedule. Each is valid alone, but they cannot be combined.
 */
export function assertCoherent({ retry }: EffectiveSettings): void {
  if (retry.schedule && retry.jitter === "decorrelated") {
    throw invalidField(
      ["retry", "jitter"],
      'cannot be "decorrelated" with fixed waits. Choose another, or remove the fixed waits',
      'retry.jitter "decorrelated" draws each wait from the one before, so it cannot follow ' +
        "retry.schedule. Choose another jitter, or remove the schedule.",
    );
  }
}

export function toRules({ timeout, retry, breaker, limits }: EffectiveSettings): Rules {
  const orNull = (text: string | null) => (text === null ? null : parseDuration(text));
  return {
    timeoutMs: parseDuration(timeout),
    retry: {
      baseMs: parseDuration(retry.base),
      factor: retry.factor,
      capMs: parseDuration(retry.cap),
      scheduleMs: retry.schedule?.map(parseDuration) ?? null,
      jitter: retry.jitter,
      jitterRatio: retry.jitterRatio,
      maxAttempts: retry.maxAttempts,
      maxAgeMs: orNull(retry.maxAge),
      alsoRetry: retry.alsoRetry.flatMap((status) =>
        typeof status === "number" ? status : RETRIABLE_4XX,
      ),
    },
    breaker: breaker
      ? {
          failures: breaker.failures,
          cooldownMs: parseDuration(breaker.cooldown),
          maxCooldownMs: parseDuration(breaker.maxCooldown),
          probes: breaker.probes,
          disableAfterMs: orNull(breaker.disableAfter),
        }
      : null,
    limits,
  };
}
