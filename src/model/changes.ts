import { isDeepStrictEqual } from "node:util";
import type { AuditEntry } from "./audit.ts";

/**
 * The fields that differ between two versions of something, for the audit log. Pass null for one
 * that did not exist. `show` masks secrets, so a changed secret is listed though both look the same.
 */
export function changesBetween<Fields extends object>(
  before: Fields | null,
  after: Fields | null,
  show: (fields: Fields) => object = (fields) => fields,
): AuditEntry["changes"] {
  const [shownBefore, shownAfter] = [before && show(before), after && show(after)];
  const changed = Object.keys({ ...before, ...after }).filter(
    (name) => !isDeepStrictEqual(fieldOf(before, name), fieldOf(after, name)),
  );
  return Object.fromEntries(
    changed.map((name) => [
      name,
      { from: fieldOf(shownBefore, name), to: fieldOf(shownAfter, name) },
    ]),
  );
}

/** As JSON would store it, so that a field which is `undefined` equals one that is missing. */
function fieldOf(fields: object | null, name: string): unknown {
  return JSON.parse(JSON.stringify(Reflect.get(fields ?? {}, name) ?? null));
}
