import { createHash } from "node:crypto";
import { readBodyFields } from "../model/body-fields.ts";
import { eventInput, type NewEvent } from "../model/event.ts";
import type { Steps } from "../model/steps.ts";
import type { SourceDraft } from "../operations/ingest/sources.ts";
import type {
  Inbound,
  InboundContent,
  InboundEventContent,
} from "../signing/providers/provider.ts";
import { PROVIDERS } from "../signing/providers/providers.ts";

export type InboundRequest = Inbound;

/**
 * Headers that are not forwarded: hop-by-hop ones, a proxy's, credentials, and the gateway's own.
 */
const DROPPED_HEADERS = new RegExp(
  "^(connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect|http2-settings|host|" +
    "content-(type|length|encoding)|accept-encoding|proxy-.*|via|forwarded|x-forwarded-.*|" +
    "x-real-ip|cookie2?|set-cookie|authorization|webhook-.*|reknock-.*)$",
);

/** A destination always gets a POST, so the query of an event that came by GET becomes a form. */
export function asPost(request: InboundRequest): InboundRequest {
  if (request.method !== "GET") return request;

  const headers = { ...request.headers, "content-type": "application/x-www-form-urlencoded" };
  return { ...request, headers, body: Buffer.from(request.query ?? "", "latin1") };
}

/** What the provider reads in a verified request. The source's own paths win where they are found. */
export function* contentOf(
  { config }: SourceDraft,
  request: InboundRequest,
): Steps<InboundContent> {
  const { idPath, typePath } = config;
  const provider = PROVIDERS[config.provider];
  const paths = [...(provider.paths ?? []), idPath, typePath].filter((path) => path !== null);
  const fields = yield* readBodyFields(request.body, request.headers["content-type"] ?? "", paths);

  const content = provider.read(request, fields, config);
  if (content.kind === "handshake") return content;
  return {
    ...content,
    id: (idPath && fields[idPath]) || content.id,
    type: (typePath && fields[typePath]) || content.type,
  };
}

/**
 * Builds the event for a verified request. An odd id or type is repaired rather than refused,
 * because the provider may never send the request again.
 */
export function toInboundEvent(
  { id: source, tenant, config }: SourceDraft,
  { headers, body, query }: InboundRequest,
  { id, type, idScopeHeader }: InboundEventContent,
): NewEvent {
  const { secretPlace, signsInAuthorization } = PROVIDERS[config.provider];
  const secret = secretPlace?.(config) ?? {};
  const forwarded = forwardedHeaders(headers, secret.header);
  if (signsInAuthorization && headers.authorization)
    forwarded.authorization = headers.authorization;

  return {
    tenant,
    source,
    type: toType(type),
    payload: {
      bytes: body,
      contentType: headers["content-type"] || null,
      contentEncoding: headers["content-encoding"] || null,
    },
    orderingKey: null,
    destinationId: null,
    idempotencyKey: toKey(id),
    inbound: {
      headers: forwarded,
      query: query && secret.query ? withoutParameter(query, secret.query) : query,
      idScopeHeader,
      perSecond: config.limits.perSecond ?? undefined,
    },
  };
}

function forwardedHeaders(
  headers: Record<string, string>,
  secretHeader: string | undefined,
): Record<string, string> {
  const ofThisHop = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  return Object.fromEntries(
    Object.entries(headers).filter(
      ([name]) => !DROPPED_HEADERS.test(name) && !ofThisHop.includes(name) && name !== secretHeader,
    ),
  );
}

/** Leaves the other parameters as they were written. */
function withoutParameter(query: string, name: string): string | null {
  const others = query.split("&").filter((pair) => !new URLSearchParams(pair).has(name));
  return others.join("&") || null;
}

function toType(type: string | undefined): string {
  return type ? type.slice(0, 200).replace(/[^\w.:/@+-]/g, "_") : "webhook";
}

function toKey(id: string | undefined): string | null {
  if (!id) return null;

  const isFit = eventInput.shape.idempotencyKey.safeParse(id).success;
  return isFit ? id : createHash("sha256").update(id).digest("hex");
}
