import { createHash } from "node:crypto";
import { eventInput, type NewEvent } from "../model/event.ts";
import { formField } from "../model/form.ts";
import { parseOutline } from "../model/json/outline.ts";
import type { Steps } from "../model/steps.ts";
import type { SourceDraft } from "../operations/ingest/sources.ts";
import { asFields, type Fields, isForm } from "../signing/providers/fields.ts";
import type { Inbound, InboundEventContent, Provider } from "../signing/providers/provider.ts";

export interface InboundRequest extends Inbound {
  /** The query string, without its "?". */
  query: string | null;
}

/**
 * Headers that are not forwarded: hop-by-hop ones, a proxy's, credentials, and the gateway's own.
 */
const DROPPED_HEADERS = new RegExp(
  "^(connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect|http2-settings|host|" +
    "content-(type|length|encoding)|accept-encoding|proxy-.*|via|forwarded|x-forwarded-.*|" +
    "x-real-ip|cookie2?|set-cookie|authorization|webhook-.*|reknock-.*)$",
);

/** The provider's fields of a JSON body, or of the JSON in a form's `payload`. Otherwise empty. */
export function* fieldsOf(request: Inbound, { bodyFields: fields }: Provider): Steps<Fields> {
  if (!fields) return {};

  const payload = isForm(request) ? yield* formField(request.body, "payload") : null;
  try {
    return asFields(yield* parseOutline(payload?.length ? payload : request.body, { fields }));
  } catch (error) {
    if (error instanceof SyntaxError) return {};
    throw error;
  }
}

/**
 * Builds the event for a verified request. An odd id or type is repaired rather than refused,
 * because the provider may never send the request again.
 */
export function toInboundEvent(
  source: SourceDraft,
  { headers, body, query }: InboundRequest,
  { id, type, idScopeHeader }: InboundEventContent,
): NewEvent {
  return {
    tenant: source.tenant,
    source: source.id,
    type: toType(type),
    payload: {
      bytes: body,
      contentType: headers["content-type"] || null,
      contentEncoding: headers["content-encoding"] || null,
    },
    orderingKey: null,
    destinationId: null,
    idempotencyKey: toKey(id),
    inbound: { headers: forwardedHeaders(headers), query, idScopeHeader },
  };
}

function forwardedHeaders(headers: Record<string, string>): Record<string, string> {
  const ofThisHop = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  return Object.fromEntries(
    Object.entries(headers).filter(
      ([name]) => !DROPPED_HEADERS.test(name) && !ofThisHop.includes(name),
    ),
  );
}

function toType(type: unknown): string {
  if (typeof type !== "string" || type === "") return "webhook";
  return type.slice(0, 200).replace(/[^\w.:/@+-]/g, "_");
}

function toKey(id: unknown): string | null {
  if (typeof id !== "string" || id === "") return null;

  const isFit = eventInput.shape.idempotencyKey.safeParse(id).success;
  return isFit ? id : createHash("sha256").update(id).digest("hex");
}
