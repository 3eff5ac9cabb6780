import { z } from "zod";
import { mergePatch } from "./merge-patch.ts";
import {
  NEVER,
  patchOf,
  type Settings,
  settingsInputFields,
  settingsPatchFields,
  UNLIMITED,
} from "./settings.ts";
import { parse } from "./validation.ts";

// How a request changes a destination's own settings. The dashboard's policy editor runs the same
// functions, so its preview is what saving gives.

const settingsInput = z.object(settingsInputFields).partial();

export const settingsPatch = patchOf(settingsPatchFields);

export type SettingsPatch = z.output<typeof settingsPatch>;

/** Applies a JSON merge patch. A new preset first clears the other retry fields. */
export function patchSettings(own: Settings, patch: SettingsPatch): Settings {
  const { timeout, breaker, limits } = own;
  const preset = patch.retry?.preset;
  const retry = preset && preset !== own.retry?.preset ? undefined : own.retry;
  return toSettings(parse(settingsInput, mergePatch({ timeout, retry, breaker, limits }, patch)));
}

/** Picks the settings out of an input, and turns each word for "no limit" into null. */
export function toSettings(input: z.output<typeof settingsInput>): Settings {
  const { timeout, retry, breaker, limits } = input;
  return {
    timeout,
    retry: retry?.maxAge === NEVER ? { ...retry, maxAge: null } : retry,
    breaker:
      breaker && breaker.disableAfter === NEVER ? { ...breaker, disableAfter: null } : breaker,
    limits: limits && toLimits(limits),
  };
}

function toLimits({ perSecond, ...rest }: z.output<typeof settingsInputFields.limits>) {
  if (perSecond === undefined) return rest;
  return { ...rest, perSecond: perSecond === UNLIMITED ? null : perSecond };
}
