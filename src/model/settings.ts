import { z } from "zod";
import { JITTERS } from "../policy/rules.ts";
import { duration } from "./fields.ts";
import { PRESET_NAMES } from "./presets.ts";

const ONLY_4XX = "must be a 4xx status; the others are retried already";

/** In `alsoRetry`, this stands for every 4xx status but 410. */
export const EVERY_4XX = "4xx";

const retriedStatus = z.union(
  [
    z
      .int()
      .min(400, ONLY_4XX)
      .max(499, ONLY_4XX)
      .refine((status) => status !== 410, "cannot be 410, which disables the destination"),
    z.literal(EVERY_4XX),
  ],
  { error: `must be a 4xx status, such as 404, or "${EVERY_4XX}" for all of them` },
);

const retryFields = {
  preset: z.enum(PRESET_NAMES).nullable().describe("A named policy that other fields override."),
  base: duration().describe("The first wait, before jitter."),
  factor: z.number().min(1).max(100).describe("What each wait is multiplied by."),
  cap: duration().describe("The longest wait, before jitter."),
  schedule: z
    .array(duration("0ms"))
    .min(1)
    .max(100)
    .nullable()
    .describe("The waits outright, in place of base, factor and cap."),
  jitter: z.enum(JITTERS),
  jitterRatio: z.number().min(0).max(1).describe("The most that proportional jitter adds."),
  maxAttempts: z.int().min(1).max(10_000).describe("Includes the first attempt."),
  maxAge: duration().nullable().describe("How long to keep trying. Null is no limit."),
  alsoRetry: z
    .array(retriedStatus)
    .max(100)
    .describe(`4xx statuses to retry rather than give up on. "${EVERY_4XX}" is all but 410.`),
};

/** An input may also give "4xx" without the list around it. */
const retryInputFields = {
  ...retryFields,
  alsoRetry: z.preprocess(
    (given: z.input<typeof retryFields.alsoRetry> | typeof EVERY_4XX) =>
      given === EVERY_4XX ? [given] : given,
    retryFields.alsoRetry,
  ),
};

const breakerFields = {
  failures: z.int().min(1).max(1_000_000).describe("Retryable failures in a row that open it."),
  cooldown: duration().describe("The first wait for a probe. It doubles after each that fails."),
  maxCooldown: duration(),
  probes: z.int().min(1).max(100).describe("Probes that must pass to close it."),
  disableAfter: duration().nullable().describe("Of staying unclosed. Null is never."),
};

const limitFields = {
  concurrency: z.int().min(1).max(1000).describe("Requests in flight, across all workers."),
  perSecond: z.number().min(0.001).max(1_000_000).nullable().describe("Null is no limit."),
};

const timeout = duration("1ms", "10m").describe("The deadline of one whole attempt.");

function orOff<Schema extends z.ZodType>(breaker: Schema) {
  return z.union([z.literal(false), breaker], { error: "must be an object, or false for none" });
}

/** In a merge patch null restores the default, so "no limit" is written as one of these words. */
export const NEVER = "never";
export const UNLIMITED = "unlimited";

const durationOrNever = z
  .union([duration(), z.literal(NEVER)], {
    error: `must be a duration with a unit, such as "30m", "24h" or "3d", or "${NEVER}"`,
  })
  .describe(`A duration, or "${NEVER}" for no limit.`);

const rateOrUnlimited = z
  .union([limitFields.perSecond.unwrap(), z.literal(UNLIMITED)], {
    error: `must be a number, or "${UNLIMITED}"`,
  })
  .describe(`Requests a second, or "${UNLIMITED}".`);

/** The settings that were given, at any level: a destination's own, or the gateway's defaults. */
export const settingsSchema = z
  .strictObject({
    timeout,
    retry: z.strictObject(retryInputFields).partial(),
    breaker: orOff(z.strictObject(breakerFields).partial()),
    limits: z.strictObject(limitFields).partial(),
  })
  .partial();

/** The same fields for a new destination, which also takes the words for "no limit". */
export const settingsInputFields = {
  timeout,
  retry: z.strictObject({ ...retryInputFields, maxAge: durationOrNever.nullable() }).partial(),
  breaker: orOff(
    z.strictObject({ ...breakerFields, disableAfter: durationOrNever.nullable() }).partial(),
  ),
  limits: z.strictObject({ ...limitFields, perSecond: rateOrUnlimited.nullable() }).partial(),
};

/** `settingsSchema` for an answer, which may gain fields. */
const settingsLayer = z
  .object({
    timeout,
    retry: z.object(retryFields).partial(),
    breaker: orOff(z.object(breakerFields).partial()),
    limits: z.object(limitFields).partial(),
  })
  .partial();

export const settingsLayersSchema = z.object({
  own: settingsLayer.describe("What the destination sets itself."),
  defaults: settingsLayer.describe("The gateway's `--destination-defaults`."),
});

/** The settings in force, with every field filled in. */
export const effectiveSettingsSchema = z.object({
  timeout,
  retry: z.object(retryFields),
  breaker: orOff(z.object(breakerFields)),
  limits: z.object(limitFields),
});

/** The same fields for a merge patch, where each may be null. */
export const settingsPatchFields = {
  timeout,
  retry: patchOf({ ...retryInputFields, maxAge: durationOrNever }),
  breaker: orOff(patchOf({ ...breakerFields, disableAfter: durationOrNever })),
  limits: patchOf({ ...limitFields, perSecond: rateOrUnlimited }),
};

export function patchOf<Fields extends Record<string, z.ZodType>>(fields: Fields) {
  const entries = Object.entries(fields).map(([name, field]) => [name, field.nullish()]);
  // `Object.fromEntries` forgets which schema belongs to which name.
  return z.strictObject(
    Object.fromEntries(entries) as {
      [Name in keyof Fields]: z.ZodOptional<z.ZodNullable<Fields[Name]>>;
    },
  );
}

export type Settings = z.output<typeof settingsSchema>;
export type SettingsLayers = z.output<typeof settingsLayersSchema>;
export type EffectiveSettings = z.output<typeof effectiveSettingsSchema>;
