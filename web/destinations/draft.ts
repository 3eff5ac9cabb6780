import type { Destination, DestinationInput, DestinationPatch } from "../../src/client/index.ts";
import { splitList } from "../ui/format.ts";

/** The text of each field in the destination form. */
export type Draft = Record<
  "url" | "description" | "tenant" | "eventTypes" | "sources" | "headers",
  string
>;

export function draftOf(destination?: Destination): Draft {
  const headers = Object.entries(destination?.headers ?? {});
  return {
    url: destination?.url ?? "",
    description: destination?.description ?? "",
    tenant: destination?.tenant ?? "",
    eventTypes: destination?.eventTypes.join(", ") ?? "",
    sources: destination?.sources.join(", ") ?? "",
    headers: headers.map(([name, value]) => `${name}: ${value}`).join("\n"),
  };
}

export function toInput(draft: Draft): DestinationInput {
  return {
    url: draft.url,
    description: draft.description || undefined,
    tenant: draft.tenant.trim() || undefined,
    eventTypes: listOrNull(draft.eventTypes) ?? undefined,
    sources: listOrNull(draft.sources) ?? undefined,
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
  const removed = Object.fromEntries(Object.keys(destination.headers).map((name) => [name, null]));

  return {
    url: ifChanged("url", draft.url),
    description: ifChanged("description", draft.description),
    eventTypes: ifChanged("eventTypes", listOrNull(draft.eventTypes)),
    sources: ifChanged("sources", listOrNull(draft.sources)),
    headers: ifChanged("headers", { ...removed, ...parseHeaders(draft.headers) }),
  };
}

function listOrNull(text: string): string[] | null {
  const items = splitList(text);
  return items.length > 0 ? items : null;
}

function parseHeaders(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const colon = line.indexOf(":");
      if (colon < 1) throw new Error('Write each header on a line of its own, as "Name: value".');
      return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
    }),
  );
}
