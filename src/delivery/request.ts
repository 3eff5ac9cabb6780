import { unescape as percentDecode } from "node:querystring";
import { secretsAt } from "../model/keyring.ts";
import { formatTime } from "../model/time.ts";
import { VERSION } from "../model/version.ts";
import { PROVIDERS } from "../signing/providers/providers.ts";
import { signedHeaders } from "../signing/standard-webhooks.ts";
import type { Lease } from "../store/queue/lease.ts";
import type { LeasedEvent } from "../store/queue/leased-events.ts";

export interface WebhookRequest {
  url: URL;
  headers: Record<string, string>;
  body: Uint8Array;
  /** Values in the request that must not reach the history, should the receiver echo them. */
  confidential: string[];
}

export function buildRequest({ target, event, attempt, leasedAt }: Lease): WebhookRequest {
  const url = new URL(target.url);
  const password = percentDecode(url.password);
  const custom = { ...lowerCaseNames(target.headers), ...basicAuthorization(url, password) };

  const secrets = secretsAt(target, leasedAt);
  const message = { id: event.id, timestamp: Math.floor(leasedAt / 1000), body: event.payload };

  const headers: Record<string, string> = {
    "user-agent": `Reknock/${VERSION}`,
    ...providerHeaders(event, leasedAt),
    ...custom,
    ...signedHeaders(message, secrets),
    "reknock-event-type": event.type,
    "reknock-event-time": formatTime(event.createdAt),
    "reknock-attempt": String(attempt),
  };
  if (event.contentType) headers["content-type"] = event.contentType;
  if (event.contentEncoding) headers["content-encoding"] = event.contentEncoding;

  const credential = password || percentDecode(url.username);
  const confidential = [...Object.values(custom), credential, ...secrets];
  return { url, headers, body: event.payload, confidential };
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
