import { assertCoherent, effectiveSettings } from "../../src/model/effective-settings.ts";
import { messageOf } from "../../src/model/errors.ts";
import { mergePatch } from "../../src/model/merge-patch.ts";
import { type EffectiveSettings, type Settings, settingsSchema } from "../../src/model/settings.ts";
import { POLICY_FIELDS, textAt } from "./policy-fields.ts";

export interface Edits {
  /** What was typed, by path. An empty text restores the default. */
  texts: Record<string, string>;
  hasBreaker: boolean;
}

export type Preview =
  | { kind: "valid"; settings: EffectiveSettings }
  | { kind: "invalid"; problems: Record<string, string> };

type Patch = Record<string, unknown>;

/** A merge patch of the changed fields alone, so that the others keep following their defaults. */
export function toPatch(saved: EffectiveSettings, { texts, hasBreaker }: Edits): Patch {
  const patch: Patch = {};
  const hasNewPreset = isNewPreset(saved, texts);

  for (const { path, parse = String } of POLICY_FIELDS) {
    const text = texts[path]?.trim();
    const [group = path, name] = path.split(".");
    const isAsSaved = text === textAt(saved, path) && !(hasNewPreset && group === "retry");
    if (text === undefined || isAsSaved) continue;

    const value = text === "" ? null : parse(text);
    patch[group] = name ? { ...Object(patch[group]), [name]: value } : value;
  }

  if (hasBreaker && !saved.breaker) patch.breaker ??= {};
  if (!hasBreaker) patch.breaker = saved.breaker ? false : undefined;
  return patch;
}

/** The settings that saving would give, found with the server's own functions. */
export function preview(saved: EffectiveSettings, edits: Edits): Preview {
  const { timeout, breaker, limits } = saved;
  const retry = isNewPreset(saved, edits.texts) ? {} : ownRetry(saved);
  const merged = mergePatch({ timeout, retry, breaker, limits }, toPatch(saved, edits));

  const { data, error } = settingsSchema.safeParse(merged);
  if (error) {
    const problems = error.issues.map(({ path, message }) => [path.slice(0, 2).join("."), message]);
    return { kind: "invalid", problems: Object.fromEntries(problems) };
  }

  try {
    const settings = effectiveSettings(data);
    assertCoherent(settings);
    return { kind: "valid", settings };
  } catch (cause) {
    return { kind: "invalid", problems: { "retry.jitter": messageOf(cause) } };
  }
}

function isNewPreset(saved: EffectiveSettings, texts: Edits["texts"]): boolean {
  const preset = texts["retry.preset"];
  return Boolean(preset) && preset !== saved.retry.preset;
}

/**
 * The retry fields that the destination sets itself. The API returns effective values, so these are
 * the fields that differ from the preset's values.
 */
function ownRetry({ retry }: EffectiveSettings): Patch {
  const differences = (given: Settings["retry"]) => {
    const inherited = effectiveSettings({ retry: given }).retry;
    return Object.entries(retry).filter(
      ([name]) => textAt(retry, name) !== textAt(inherited, name),
    );
  };
  const { preset, schedule } = retry;
  const hasOwnSchedule = differences({ preset }).some(([name]) => name === "schedule");
  const given = hasOwnSchedule ? { preset, schedule } : { preset };

  return { ...given, ...Object.fromEntries(differences(given)) };
}
