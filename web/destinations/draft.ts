import type { Destination, DestinationInput, DestinationPatch } from "../../src/client/index.ts";
import { invalidField } from "../../src/model/errors.ts";
import { MASK } from "../../src/model/mask.ts";
import { mergePatchBetween } from "../../src/model/merge-patch.ts";
import { splitList } from "../ui/format.ts";
import { formatHeaders, parseHeaders, replaceHeaders } from "../ui/header-lines.ts";
import { formatJson, parseJsonField } from "../ui/json-field.ts";

export const LABELS = {
  url: "URL",
  description: "Description",
  eventTypes: "Event types",
  tenant: "Tenant",
  sources: "Sources",
  headers: "Headers",
  alias: "Alias",
  metadata: "Metadata",
};

/** The text of each field in the destination form. */
export type Draft = Record<keyof typeof LABELS, string>;

export function draftOf(destination?: Destination): Draft {
  const hasMetadata = Object.keys(destination?.metadata ?? {}).length > 0;
  return {
    url: destination?.url ?? "",
    description: destination?.description ?? "",
    tenant: destination?.tenant ?? "",
    eventTypes: destination?.eventTypes.join(", ") ?? "",
    sources: destination?.sources.join(", ") ?? "api",
    headers: formatHeaders(destination?.headers),
    alias: destination?.alias ?? "",
    metadata: hasMetadata ? formatJson(destination?.metadata) : "",
  };
}

export function toInput(draft: Draft): DestinationInput {
  return {
    url: draft.url,
    description: draft.description || undefined,
    tenant: draft.tenant.trim() || undefined,
    eventTypes: listOrNull(draft.eventTypes) ?? undefined,
    sources: draft.sources === "api" ? undefined : parseSources(draft.sources),
    headers: parseHeaders(draft.headers),
  };
}

/**
 * Includes only the changed fields. If a portal token sent back a URL that the operator had set,
 * the server would treat it as the tenant setting that URL.
 */
export function toPatch(draft: Draft, destination: Destination): DestinationPatch {
  const before = draftOf(destination);
  const ifChanged = <Value>(name: keyof Draft, value: Value) =>
    draft[name] === before[name] ? undefined : value;

  return {
    url: ifChanged("url", draft.url),
    description: ifChanged("description", draft.description),
    eventTypes: ifChanged("eventTypes", listOrNull(draft.eventTypes)),
    sources: ifChanged("sources", parseSources(draft.sources)),
    headers: ifChanged("headers", replaceHeaders(destination.headers, parseHeaders(draft.headers))),
    alias: ifChanged("alias", draft.alias.trim() || null),
    metadata: mergePatchBetween(
      destination.metadata,
      parseJsonField("metadata", draft.metadata) ?? {},
    ),
  };
}

/** The server drops a portal's saved headers when the host changes, so a mask would save nothing. */
export function assertNoMaskMoves({ url, headers }: Draft, destination: Destination): void {
  if (!URL.canParse(url) || new URL(url).origin === new URL(destination.url).origin) return;

  const [name] = Object.entries(parseHeaders(headers)).find(([, value]) => value === MASK) ?? [];
  if (name === undefined) return;
  throw invalidField(
    ["headers", name],
    "is not carried over to a new host. Type its value again, or remove its line",
  );
}

/** Whether the destination subscribes to its tenant's alerts, and yet to none of their types. */
export function missesAlerts({ sources, eventTypes }: Draft): boolean {
  const patterns = listOrNull(eventTypes) ?? ["*"];
  const hasAlertType = patterns.some((pattern) => /^(\*|destination\.|replay\.)/.test(pattern));
  return splitList(sources).includes("system:tenant") && !hasAlertType;
}

function parseSources(text: string): string[] {
  const sources = listOrNull(text);
  if (!sources) throw invalidField(["sources"], "must have at least one ticked");
  return sources;
}

function listOrNull(text: string): string[] | null {
  const items = splitList(text);
  return items.length > 0 ? items : null;
}
