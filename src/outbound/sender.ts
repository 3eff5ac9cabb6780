import { unescape as percentDecode } from "node:querystring";
import { LRUCache } from "lru-cache";
import { Agent } from "undici";
import type { Target } from "../model/destination.ts";
import { secretsAt } from "../model/keyring.ts";
import { formatTime } from "../model/time.ts";
import { VERSION } from "../model/version.ts";
import type { ClaimedDelivery, ClaimedEvent } from "../operations/dispatch/leases.ts";
import type { HttpResult } from "../policy/classification.ts";
import { PROVIDERS } from "../signing/providers/providers.ts";
import { signedHeaders } from "../signing/standard-webhooks.ts";
import { type AllowedNetworks, assertPermittedHost, type Network } from "./address-guard.ts";
import { readDescriptorLimit, socketsWithin } from "./descriptor-limit.ts";
import { cachingResolver, guardedLookup, type Resolve, systemResolve } from "./dns.ts";
import { describeFailure } from "./network-errors.ts";
import { ResponseReader, secretForms } from "./response-reader.ts";

const MAX_ENDPOINTS = 5000;

/** Makes the HTTP request of an attempt. A receiver's failure is a result, never an exception. */
export class Sender {
  /** How many requests the limit on open files has room for. It may be very large, or Infinity. */
  readonly maxSockets = socketsWithin(readDescriptorLimit());
  readonly #allowed: readonly Network[];
  readonly #resolve: Resolve;
  readonly #agents = new Map<string, Agent>();
  /** By the JSON of a target, so that a changed destination gets a new entry. */
  readonly #endpoints = new LRUCache<string, Endpoint>({
    max: MAX_ENDPOINTS,
    memoMethod: (json) => this.#toEndpoint(JSON.parse(json)),
  });

  constructor(allowed: readonly Network[], resolve: Resolve = systemResolve) {
    this.#allowed = allowed;
    this.#resolve = cachingResolver(resolve);
  }

  /** Resolves to null if no request was made, because this machine is short of something. */
  async send(delivery: ClaimedDelivery): Promise<HttpResult | null> {
    try {
      const allowed = this.#allowedNetworksOf(delivery.target);
      const endpoint = this.#endpoints.memo(JSON.stringify(delivery.target));
      const { origin, path, secrets } = endpoint;
      const headers = headersOf(delivery, endpoint);

      return await new Promise((onResult) => {
        this.#agentFor(delivery.timeoutMs, allowed).dispatch(
          { origin, path, method: "POST", headers, body: delivery.event.payload },
          new ResponseReader(delivery.timeoutMs, secrets, onResult),
        );
      });
    } catch (error) {
      return { kind: "error", durationMs: 0, ...describeFailure(error) };
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#agents.values()].map((agent) => agent.destroy()));
  }

  #toEndpoint(target: Target): Endpoint {
    const endpoint = endpointOf(target);
    // An IP literal is never looked up, so the lookup's check would miss it.
    assertPermittedHost(endpoint.hostname, this.#allowedNetworksOf(target));
    return endpoint;
  }

  #allowedNetworksOf({ publicOnly }: Target): AllowedNetworks {
    return publicOnly ? null : this.#allowed;
  }

  /**
   * There is one agent for each timeout, rounded up to the second: a request cannot be aborted
   * while it connects, so only the agent's connect timeout frees that socket. URLs that tenants set
   * have separate agents, so that they cannot reuse a connection to a private address.
   */
  #agentFor(timeoutMs: number, allowed: AllowedNetworks): Agent {
    const seconds = Math.ceil(timeoutMs / 1000);
    const key = `${seconds} ${allowed === null}`;
    const agent = this.#agents.get(key) ?? this.#newAgent((seconds + 1) * 1000, allowed);
    this.#agents.set(key, agent);
    return agent;
  }

  #newAgent(connectTimeoutMs: number, allowed: AllowedNetworks): Agent {
    return new Agent({
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: {
        timeout: connectTimeoutMs,
        lookup: guardedLookup(this.#resolve, allowed),
        autoSelectFamily: true,
        // Node's default of 250 ms would give up on an address that is only far away.
        autoSelectFamilyAttemptTimeout: 1000,
      },
    });
  }
}

/** The part of a request that depends only on its destination. */
export interface Endpoint {
  hostname: string;
  origin: string;
  path: string;
  headers: Record<string, string>;
  /** Values to mask in the history if the receiver echoes them. */
  secrets: string[];
}

export function endpointOf(target: Target): Endpoint {
  const url = new URL(target.url);
  const password = percentDecode(url.password);
  const headers = { ...lowerCaseNames(target.headers), ...basicAuthorization(url, password) };

  const credential = password || percentDecode(url.username);
  const secrets = secretForms([...Object.values(headers), credential, ...secretsAt(target, 0)]);
  const { hostname, origin } = url;
  return { hostname, origin, path: url.pathname + url.search, headers, secrets };
}

export function headersOf(delivery: ClaimedDelivery, endpoint: Endpoint): Record<string, string> {
  const { target, event, attempt, leasedAt } = delivery;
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

function providerHeaders({ inbound, payload }: ClaimedEvent, now: number): Record<string, string> {
  if (!inbound?.signer) return inbound?.headers ?? {};

  const { headers, signer } = inbound;
  const request = { headers, body: payload };
  return {
    ...headers,
    ...PROVIDERS[signer.provider].renewSignature?.(request, signer.secrets, now),
  };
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
