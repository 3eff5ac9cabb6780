import { quote } from "../model/errors.ts";
import { type Keyring, secretsAt } from "../model/keyring.ts";
import { encodeRequestRecord, type RequestRecord } from "../model/request-record.ts";
import type { Steps } from "../model/steps.ts";
import { formatTime } from "../model/time.ts";
import { decodeTrace } from "../model/trace-context.ts";
import { splitUrl } from "../model/url-text.ts";
import { VERSION } from "../model/version.ts";
import type { ClaimedEvent } from "../operations/dispatch/claimed-events.ts";
import type { ClaimedDelivery } from "../operations/dispatch/leases.ts";
import { renewSignature } from "../signing/providers/providers.ts";
import type { Message } from "../signing/standard-webhooks.ts";
import { signedHeadersInSteps } from "../signing/standard-webhooks-in-steps.ts";
import type { Endpoint } from "./endpoint.ts";
import { secretForms } from "./response-excerpt.ts";
import { isHeaderName } from "./response-headers.ts";
import type { Route } from "./route.ts";

export interface HttpRequest {
  route: Route;
  /** Everything before the body, with one character for each byte. */
  head: string;
  body: Uint8Array;
  timeoutMs: number;
  secrets: string[];
  /** What the history keeps of the request: an encoded `RequestRecord`. */
  record: string;
}

/** What a destination's `transform`, `signing` and `auth` add to a request. */
export interface Additions extends Pick<RequestRecord, "signingHeaders" | "transformed"> {
  token?: string;
}

const ILLEGAL_IN_VALUE = /[^\t\x20-\x7e\x80-\xff]/;

/** Signing a large body takes several steps, so that it does not hold the event loop. */
export function* requestOf(
  delivery: ClaimedDelivery,
  endpoint: Endpoint,
  { signingHeaders, transformed, token }: Additions = {},
): Steps<HttpRequest> {
  const { route, preamble, targetHash } = endpoint;
  const body = delivery.event.payload;
  const renewed = yield* renewedHeaders(delivery.event, delivery.target.url, delivery.leasedAt);
  const headers = yield* headersOf(delivery, renewed, endpoint.headers);
  const signature = headers["webhook-signature"] ?? "";

  const trace = delivery.event.trace ? decodeTrace(delivery.event.trace) : undefined;
  Object.assign(headers, trace, signingHeaders);
  if (token) headers.authorization = `Bearer ${token}`;
  const secrets = token ? [...endpoint.secrets, ...secretForms([token])] : endpoint.secrets;

  const record = encodeRequestRecord({
    targetHash,
    version: VERSION,
    signature,
    renewed,
    signingHeaders,
    transformed,
    hasToken: token ? true : undefined,
    traceparent: trace?.traceparent,
  });
  const head = headOf(preamble, headers, body);
  return { route, head, body, timeoutMs: delivery.timeoutMs, secrets, record };
}

export function headOf(
  preamble: string,
  headers: Record<string, string>,
  body: Uint8Array,
): string {
  let head = preamble;
  for (const [name, value] of Object.entries(headers)) {
    // A line break would let the value add headers, or a whole request, of its own.
    if (!isHeaderName(name) || ILLEGAL_IN_VALUE.test(value)) {
      throw new Error(`The header ${quote(name)} has a character that HTTP does not allow.`);
    }
    head += `${name}: ${value}\r\n`;
  }
  return `${head}content-length: ${body.length}\r\n\r\n`;
}

/** The headers that a destination with only this URL and secret would get in a first attempt. */
export function* firstAttemptHeaders(
  event: ClaimedEvent,
  { url, secret }: { url: string; secret: string },
  now: number,
): Steps<Record<string, string>> {
  const attempt = { target: { secret, retiring: [] }, event, attempt: 1, leasedAt: now };
  return yield* headersOf(attempt, yield* renewedHeaders(event, url, now), {});
}

export function messageOf({
  event,
  leasedAt,
}: Pick<ClaimedDelivery, "event" | "leasedAt">): Message {
  return { id: event.id, timestamp: Math.floor(leasedAt / 1000), body: event.payload };
}

/** `operations/deliveries/attempt-requests.ts` rebuilds these for the history. */
function* headersOf(
  delivery: Pick<ClaimedDelivery, "event" | "attempt" | "leasedAt"> & { target: Keyring },
  renewed: Record<string, string> | undefined,
  ownHeaders: Record<string, string>,
): Steps<Record<string, string>> {
  const { target, event, attempt, leasedAt } = delivery;
  const headers: Record<string, string> = Object.assign(
    { "user-agent": `Reknock/${VERSION}`, accept: "*/*" },
    event.inbound?.headers,
    renewed,
    ownHeaders,
    yield* signedHeadersInSteps(messageOf(delivery), secretsAt(target, leasedAt)),
  );
  headers["reknock-event-type"] = event.type;
  headers["reknock-event-time"] = formatTime(event.createdAt);
  headers["reknock-attempt"] = String(attempt);
  if (event.contentType) headers["content-type"] = event.contentType;
  if (event.contentEncoding) headers["content-encoding"] = event.contentEncoding;
  return headers;
}

/** The provider's signature headers, made again if they cover the time or the URL. */
function* renewedHeaders(
  { inbound, payload, contentType }: ClaimedEvent,
  destinationUrl: string,
  now: number,
): Steps<Record<string, string> | undefined> {
  if (!inbound?.signer) return undefined;

  const { headers, signer } = inbound;
  const { scheme, host, path, query } = splitUrl(destinationUrl);
  const url = scheme + host + (path || "/") + query;
  return yield* renewSignature({ url, headers, contentType, body: payload }, signer, now);
}
