import type { Client } from "../../../client/index.ts";
import type { ImportReport } from "./report.ts";
import type { SvixReader } from "./svix-reader.ts";

export interface ImportContext {
  svix: SvixReader;
  client: Client;
  report: ImportReport;
  isDryRun: boolean;
}

export function isEmptyPatch(patch: object): boolean {
  return Object.values(patch).every((value) => value === undefined);
}

/** Reads the `id` or `name` that a report calls an item by, before the item has been checked. */
export function labelOf(item: unknown): string {
  const { id, uid, name } = Object(item);
  return uid && uid !== id ? `${id} (${uid})` : String(id ?? name);
}
