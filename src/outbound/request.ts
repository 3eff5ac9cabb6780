import { unescape as percentDecode } from "node:querystring";
import type { Target } from "../model/destination.ts";
import { quote } from "../model/errors.ts";
import { secretsAt } from "../model/keyring.ts";
import { encodeRequestRecord, targetHashOf } from "../model/request-record.ts";
import type { Steps } from "../model/steps.ts";
import { formatTime } from "../model/time.ts";
import { requestTargetOf } from "../model/url-text.ts";
import { VERSION } from "../model/version.ts";
import type { ClaimedEvent } from "../operations/dispatch/claimed-events.ts";
import type { ClaimedDelivery } from "../operations/dispatch/leases.ts";
import { renewSignature } from "../signing/providers/providers.ts";
import { signedHeadersInSteps } from "../signing/standard-webhooks-in-steps.ts";
import type { AllowedNetworks } from "./address-guard.ts";
import { type Route, routeTo } from "./connector.ts";
import { secretForms } from "./response-excerpt.ts";
import { isHeaderName } from "./response-headers.ts";

/** The part of a request that depends only on its destination. */
export interface Endpoint {
  route: Route;
  /** The request line, and the headers that belong to the connection. */
  preamble: string;
  headers: Record<string, string>;
  /** Values to mask in the history if the receiver echoes them. */
  secrets: string[];
  targetHash: string;
}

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

const ILLEGAL_IN_VALUE = /[^\t\x20-\x7e\x80-\xff]/;

export function endpointOf(target: Target, allowed: AllowedNetworks): Endpoint {
  const url = new URL(target.url);
  const password = percentDecode(url.password);
  const headers = { ...lowerCaseNames(target.headers), ...basicAuthorization(url, password) };

  const credential = password || percentDecode(url.username);
  const secrets = secretForms([...Object.values(headers), credential, ...secretsAt(target, 0)]);
  const { path, query } = requestTargetOf(target.url);
  const requestLine = `POST ${path}${query} HTTP/1.1`;
  const preamble = `${requestLine}\r\nhost: ${url.host}\r\nconnection: keep-alive\r\n`;
  const targetHash = targetHashOf(target);
  return { route: routeTo(url, allowed), preamble, headers, secrets, targetHash };
}

/** Signing a large body takes several steps, so that it does not hold the event loop. */
export function* requestOf(delivery: ClaimedDelivery, endpoint: Endpoint): Steps<HttpRequest> {
  const { route, preamble, secrets, targetHash } = endpoint;
  const body = delivery.event.payload;
  const renewed = yield* renewedHeaders(delivery.event, delivery.leasedAt);
  const headers = yield* headersOf(delivery, endpoint, renewed);

  let head = preamble;
  for (const [name, value] of Object.entries(headers)) {
    // A line break would let the value add headers, or a whole request, of its own.
    if (!isHeaderName(name) || ILLEGAL_IN_VALUE.test(value)) {
      throw new Error(`The header ${quote(name)} has a character that HTTP does not allow.`);
    }
    head += `${name}: ${value}\r\n`;
  }
  head += `content-length: ${body.length}\r\n\r\n`;

  const signature = headers["webhook-signature"] ?? "";
  const record = encodeRequestRecord({ targetHash, version: VERSION, signature, renewed });
  return { route, head, body, timeoutMs: delivery.timeoutMs, secrets, record };
}

/** `operations/deliveries/attempt-requests.ts` rebuilds these for the history. */
function* headersOf(
  delivery: ClaimedDelivery,
  endpoint: Endpoint,
  renewed: Record<string, string> | undefined,
): Steps<Record<string, string>> {
  const { target, event, attempt, leasedAt } = delivery;
  const message = { id: event.id, timestamp: Math.floor(leasedAt / 1000), body: event.payload };

  const headers: Record<string, string> = Object.assign(
    { "user-agent": `Reknock/${VERSION}`, accept: "*/*" },
    event.inbound?.headers,
    renewed,
    endpoint.headers,
    yield* signedHeadersInSteps(message, secretsAt(target, leasedAt)),
  );
  headers["reknock-event-type"] = event.type;
  headers["reknock-event-time"] = formatTime(event.createdAt);
  headers["reknock-attempt"] = String(attempt);
  if (event.contentType) headers["content-type"] = event.contentType;
  if (event.contentEncoding) headers["content-encoding"] = event.contentEncoding;
  return headers;
}

/** The provider's signature headers, made again if that provider's signatures go stale. */
function* renewedHeaders(
  { inbound, payload }: ClaimedEvent,
  now: number,
): Steps<Record<string, string> | undefined> {
  if (!inbound?.signer) return undefined;

  const { headers, signer } = inbound;
  return yield* renewSignature({ headers, body: payload }, signer, now);
}

function basicAuthorization(url: URL, password: string): Record<string, string> {
  if (!url.username && !password) return {};

  const credentials = Buffer.from(`${percentDecode(url.username)}:${password}`);
  return { authorization: `Basic ${credentials.toString("base64")}` };
}

function lowerCaseNames(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
}
