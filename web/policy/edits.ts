import { assertCoherent, effectiveSettings } from "../../src/model/effective-settings.ts";
import { ReknockError } from "../../src/model/errors.ts";
import { isRetrySentBack, ownRetryOf } from "../../src/model/preset-edit.ts";
import type { EffectiveSettings, SettingsLayers } from "../../src/model/settings.ts";
import { patchSettings, settingsPatch } from "../../src/model/settings-edit.ts";
import { parse } from "../../src/model/validation.ts";
import { type Problems, problemsOf } from "../ui/field-problems.ts";
import { POLICY_FIELDS, type PolicyField, textOf } from "./policy-fields.ts";

export interface Edits {
  /** What was typed, by path. An empty text restores the default. */
  texts: Record<string, string>;
  /** Undefined until the checkbox is clicked. */
  hasBreaker?: boolean;
}

export type Preview =
  { kind: "valid"; settings: EffectiveSettings } | { kind: "invalid"; problems: Problems };

type Patch = Record<string, unknown>;

const LABELS = Object.fromEntries(POLICY_FIELDS.map(({ path, label }) => [path, label]));

/** What a field shows: what was typed, or else what the destination sets itself. */
export function shownText(field: PolicyField, layers: SettingsLayers, edits: Edits): string {
  return edits.texts[field.path] ?? untouchedText(field, layers, edits);
}

export function hasBreaker({ own, defaults }: SettingsLayers, edits?: Edits): boolean {
  return edits?.hasBreaker ?? (own.breaker ?? defaults.breaker) !== false;
}

/** A merge patch that makes the destination set exactly what the fields show. */
export function toPatch(layers: SettingsLayers, edits: Edits): Patch {
  const patch: Patch = {};
  const isBreakerOn = hasBreaker(layers, edits);
  if (isBreakerOn !== hasBreaker(layers)) patch.breaker = isBreakerOn && {};

  for (const field of changedFields(layers, edits)) {
    const [group = "", name] = field.path.split(".");
    const value = toPatchValue(field, typedText(field, edits));
    patch[group] = name ? { ...Object(patch[group]), [name]: value } : value;
  }
  return patch;
}

/** The settings that saving would give, found with the server's own functions. */
export function preview(layers: SettingsLayers, edits: Edits): Preview {
  try {
    assertNoSlips(changedFields(layers, edits), edits);
    const patch = parse(settingsPatch, toPatch(layers, edits));
    const patched = patchSettings(layers.own, patch);
    const readFrom = isRetrySentBack(patch) ? layers.own : undefined;
    const { retry } = ownRetryOf(patched, readFrom, layers.defaults);

    const settings = effectiveSettings({ ...patched, retry }, layers.defaults);
    assertCoherent(settings);
    return { kind: "valid", settings };
  } catch (error) {
    if (!(error instanceof ReknockError)) throw error;

    const itemsAt = (path: string) =>
      POLICY_FIELDS.filter((field) => field.path === path).flatMap((it) => itemsOf(it, edits));
    return { kind: "invalid", problems: problemsOf(error, LABELS, itemsAt) };
  }
}

function changedFields(layers: SettingsLayers, edits: Edits): PolicyField[] {
  return POLICY_FIELDS.filter(
    (field) =>
      field.path in edits.texts &&
      typedText(field, edits) !== untouchedText(field, layers, edits) &&
      (hasBreaker(layers, edits) || !field.path.startsWith("breaker.")),
  );
}

/** As on the server, a new preset clears the other retry fields. */
function untouchedText(field: PolicyField, { own }: SettingsLayers, { texts }: Edits): string {
  const preset = texts["retry.preset"];
  const isCleared = field.path.startsWith("retry.") && field.path !== "retry.preset";
  return preset && preset !== own.retry?.preset && isCleared ? "" : textOf(field, own);
}

function typedText({ path, word }: PolicyField, { texts }: Edits): string {
  const text = texts[path]?.trim() ?? "";
  return text.toLowerCase() === word ? word : text;
}

function itemsOf(field: PolicyField, edits: Edits): string[] {
  return field.split?.(typedText(field, edits)) ?? [];
}

function toPatchValue({ split, parse: toValue = String }: PolicyField, text: string): unknown {
  if (text === "") return null;
  return split ? split(text).map((item) => toValue(item)) : toValue(text);
}

function assertNoSlips(fields: PolicyField[], edits: Edits): void {
  const fieldErrors = fields.flatMap((field) =>
    itemsOf(field, edits).flatMap((item, index) => {
      const message = field.check?.(item);
      return message ? [{ path: [...field.path.split("."), index], message }] : [];
    }),
  );
  if (fieldErrors.length === 0) return;
  throw new ReknockError("invalid_request", "A list has a wrong item.", { fieldErrors });
}
