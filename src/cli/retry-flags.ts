import type { Command } from "commander";
import { z } from "zod";
import { isSeveralDurations } from "../model/duration.ts";
import { assertCoherent, effectiveSettings, toRules } from "../model/effective-settings.ts";
import { messageOf, ReknockError } from "../model/errors.ts";
import { PRESET_NAMES } from "../model/presets.ts";
import { type EffectiveSettings, NEVER, type Settings, settingsSchema } from "../model/settings.ts";
import { parse } from "../model/validation.ts";
import { JITTERS, type Rules } from "../policy/rules.ts";
import { flagName } from "./flags.ts";
import { numberFlag } from "./number-flag.ts";
import { toStatusList } from "./status-list.ts";

const fields = settingsSchema.shape.retry.unwrap().shape;

const splitList = (value: unknown) => (typeof value === "string" ? value.split(",") : value);
const noneToNull = (value: unknown) => (value === "none" || value === NEVER ? null : value);

const retryFlagsSchema = z
  .object({
    ...fields,
    factor: numberFlag(fields.factor),
    schedule: z
      .preprocess(splitList, fields.schedule)
      .refine((waits) => !waits?.some(isSeveralDurations), "needs a comma between its waits"),
    jitterRatio: numberFlag(fields.jitterRatio),
    maxAttempts: numberFlag(fields.maxAttempts),
    maxAge: z.preprocess(noneToNull, fields.maxAge),
  })
  .partial();

/** Adds a flag for each field of a destination's `retry`. */
export function withRetryFlags(command: Command): Command {
  return command
    .optionsGroup("Retry policy:")
    .option("--preset <name>", `a named policy to start from: ${PRESET_NAMES.join(", ")}`)
    .option("--base <duration>", "the first wait, before jitter")
    .option("--factor <number>", "what each wait is multiplied by")
    .option("--cap <duration>", "the longest wait, before jitter")
    .option("--schedule <waits>", "the waits outright, such as 5s,5m,30m")
    .option("--jitter <kind>", JITTERS.join(", "))
    .option("--jitter-ratio <share>", "the most that proportional jitter adds")
    .option("--max-attempts <count>", "includes the first attempt")
    .option("--max-age <duration>", 'how long to keep trying, or "never"')
    .option(
      "--also-retry <statuses>",
      "4xx statuses to retry, such as 401,404, or 4xx",
      toStatusList,
    );
}

/** The rules of a destination that has the retry policy in `options`. */
export function rulesFromFlags(options: unknown, limits: Settings["limits"] = {}): Rules {
  return toRules(settingsFromFlags(options, limits));
}

export function settingsFromFlags(
  options: unknown,
  limits: Settings["limits"] = {},
): EffectiveSettings {
  const retry = parse(retryFlagsSchema, options, { rename: flagName });
  const settings = effectiveSettings({ retry, limits });
  assertCoherentFlags(settings);
  return settings;
}

function assertCoherentFlags(settings: EffectiveSettings): void {
  try {
    assertCoherent(settings);
  } catch (cause) {
    const message = messageOf(cause).replace(/retry\.(\w+)/g, (_, key: string) => flagName(key));
    throw new ReknockError("invalid_request", message, { cause });
  }
}
