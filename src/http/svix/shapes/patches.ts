import { isDeepStrictEqual } from "node:util";

/** Fields that older and newer SDKs name differently. An answer has both. */
const SYNONYMS = [
  ["rateLimit", "throttleRate"],
  ["filterTypes", "eventTypes"],
  ["featureFlag", "featureFlags"],
];

/** Applies one of Svix's patches, in which each field that is given replaces the whole field. */
export function patched<Current extends object, Patch extends object>(
  current: Current,
  patch: Patch,
): Current & Patch {
  const replaced = SYNONYMS.filter((names) => names.some((name) => name in patch)).flat();
  return { ...current, ...Object.fromEntries(replaced.map((name) => [name, null])), ...patch };
}

/** The fields of `after` that differ. Saving only those keeps another writer's change to the rest. */
export function changedFields<Fields extends object>(
  before: object,
  after: Fields,
): Partial<Fields> {
  const entries = Object.entries(after).filter(
    ([name, value]) => !isDeepStrictEqual(value, Reflect.get(before, name)),
  );
  // `Object.fromEntries` forgets which value belongs to which name.
  return Object.fromEntries(entries) as Partial<Fields>;
}
