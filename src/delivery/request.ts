import { unescape as percentDecode } from "node:querystring";
import type { Target } from "../model/destination.ts";
import { secretsAt } from "../model/keyring.ts";
import { formatTime } from "../model/time.ts";
import { VERSION } from "../model/version.ts";
import { PROVIDERS } from "../signing/providers/providers.ts";
import { signedHeaders } from "../signing/standard-webhooks.ts";
import type { Lease } from "../store/queue/lease.ts";
import type { LeasedEvent } from "../store/queue/leased-events.ts";
import { echoesOf } from "./excerpt.ts";

/** The part of a request that depends only on its destination. */
export interface Endpoint {
  hostname: string;
  origin: string;
  path: string;
  headers: Record<string, string>;
  /** Text that must not reach the history, should the receiver echo it. */
  echoes: string[];
}

export function endpointOf(target: Target): Endpoint {
  const url = new URL(target.url);
  const password = percentDecode(url.password);
  const headers = { ...lowerCaseNames(target.headers), ...basicAuthorization(url, password) };

  const credential = password || percentDecode(url.username);
  const echoes = echoesOf([...Object.values(headers), credential, ...secretsAt(target, 0)]);
  const { hostname, origin } = url;
  return { hostname, origin, path: url.pathname + url.search, headers, echoes };
}

export function headersOf(lease: Lease, endpoint: Endpoint): Record<string, string> {
  const { target, event, attempt, leasedAt } = lease;
  const message = { id: event.id, timestamp: Math.floor(leasedAt / 1000), body: event.payload };

  const headers: Record<string, string> = Object.assign(
    { "user-agent": `Reknock/${VERSION}` },
    providerHeaders(event, leasedAt),
    endpoint.headers,
    signedHeaders(message, secretsAt(target, leasedAt)),
  );
  headers["reknock-event-type"] = event.type;
  headers["reknock-event-time"] = formatTime(event.createdAt);
  headers["reknock-attempt"] = String(attempt);
  if (event.contentType) headers["content-type"] = event.contentType;
  if (event.contentEncoding) headers["content-encoding"] = event.contentEncoding;
  return headers;
}

function providerHeaders({ inbound, payload }: LeasedEvent, now: number): Record<string, string> {
  if (!inbound?.signer) return inbound?.headers ?? {};

  const { headers, signer } = inbound;
  const request = { headers, body: payload };
  return { ...headers, ...PROVIDERS[signer.provider].signAgain?.(request, signer.secrets, now) };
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
