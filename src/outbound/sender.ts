import { LRUCache } from "lru-cache";
import { type Logger, SILENT } from "../model/logger.ts";
import type { StoredAuth, Tls } from "../model/receiver-access.ts";
import { describeTransformed } from "../model/request-record.ts";
import { runInSteps } from "../model/steps.ts";
import type { ClaimedDelivery } from "../operations/dispatch/leases.ts";
import type { HttpResult } from "../policy/classification.ts";
import { CAPACITY } from "../policy/fairness.ts";
import type { Network } from "./address-guard.ts";
import { ConnectionPool } from "./connection-pool.ts";
import { readDescriptorLimit, socketsWithin } from "./descriptor-limit.ts";
import { type Resolve, systemResolve } from "./dns.ts";
import { type Endpoint, endpointOf } from "./endpoint.ts";
import { describeFailure } from "./network-errors.ts";
import type { EgressProxy } from "./proxy.ts";
import { type Additions, requestOf } from "./request.ts";
import { roundTrip } from "./round-trip.ts";
import { type Shortage, ShortageLog } from "./shortages.ts";
import { signingHeadersOf } from "./signing-headers.ts";
import { tokenRequestOf } from "./token-request.ts";
import { TokenSource } from "./token-source.ts";
import { transformEvent } from "./transform.ts";

const MAX_ENDPOINTS = 5000;

/** Wraps each attempt in a span. */
export interface AttemptTracer {
  traceAttempt(delivery: ClaimedDelivery, send: Sender["send"]): Promise<HttpResult | null>;
}

export interface SenderOptions {
  tracing?: AttemptTracer | null;
  proxy?: EgressProxy;
  resolve?: Resolve;
  logger?: Logger;
  descriptorLimit?: number;
}

/** Makes the HTTP request of an attempt. A receiver's failure is a result, never an exception. */
export class Sender {
  /** How many requests the limit on open files has room for. It may be very large, or Infinity. */
  readonly maxSockets: number;

  readonly #allowed: readonly Network[];
  readonly #pool: ConnectionPool;
  readonly #shortages: ShortageLog;
  readonly #tracing: SenderOptions["tracing"];
  /** By the JSON of a target, so that a changed destination gets a new entry. */
  readonly #endpoints = new LRUCache<string, Endpoint>({
    max: MAX_ENDPOINTS,
    memoMethod: (json) => endpointOf(JSON.parse(json), this.#allowed),
  });
  /** By the JSON of `auth` and `tls`, so destinations with the same credentials share a token. */
  readonly #tokenSources = new LRUCache<string, TokenSource>({
    max: MAX_ENDPOINTS,
    memoMethod: (json) => this.#toTokenSource(JSON.parse(json)),
  });

  constructor(allowed: readonly Network[], options: SenderOptions = {}) {
    const { proxy, resolve = systemResolve, logger = SILENT } = options;
    const { descriptorLimit = readDescriptorLimit() } = options;
    this.maxSockets = socketsWithin(descriptorLimit);
    this.#allowed = allowed;
    this.#pool = new ConnectionPool(this.maxSockets, resolve, proxy);
    this.#shortages = new ShortageLog(logger);
    this.#tracing = options.tracing;

    if (this.maxSockets < CAPACITY.sockets) {
      logger.info(
        { descriptorLimit, maxSockets: this.maxSockets },
        "The limit on open files lowers the number of requests in flight. For more, raise ulimit -n",
      );
    }
  }

  /** Resolves to null if no request was made, because this machine is short of something. */
  send(delivery: ClaimedDelivery): Promise<HttpResult | null> {
    if (!this.#tracing) return this.#send(delivery);
    return this.#tracing.traceAttempt(delivery, (traced) => this.#send(traced));
  }

  async close(): Promise<void> {
    this.#pool.close();
  }

  async #send(delivery: ClaimedDelivery): Promise<HttpResult | null> {
    // The lease is already running, so the time until the request leaves counts towards the timeout.
    const startedAt = performance.now();
    const outcome = await this.#attempt(delivery, startedAt).catch((error): HttpResult => {
      const durationMs = Math.round(performance.now() - startedAt);
      return { kind: "error", durationMs, ...describeFailure(error) };
    });
    if (typeof outcome !== "string") return outcome;

    this.#pool.closeLongestIdle();
    this.#shortages.add(outcome);
    return null;
  }

  async #attempt(claimed: ClaimedDelivery, startedAt: number): Promise<HttpResult | Shortage> {
    const { transform, signing, auth, tls } = claimed.target;
    const endpoint = this.#endpoints.memo(JSON.stringify(claimed.target));
    const delivery = transform
      ? { ...claimed, event: await transformEvent(claimed.event, transform) }
      : claimed;
    const additions: Additions = {
      transformed: transform && describeTransformed(delivery.event),
      signingHeaders: signing && (await signingHeadersOf(signing, delivery, endpoint)),
    };

    const tokens = auth && this.#tokenSources.memo(JSON.stringify({ auth, tls }));
    const token = tokens && (await tokens.get(delivery.timeoutMs));
    if (typeof token === "string") return token;

    additions.token = token?.value;
    const request = await runInSteps(requestOf(delivery, endpoint, additions));
    const result = await roundTrip(this.#pool, request, startedAt);
    if (!token || !isUnauthorized(result)) return result;

    tokens?.drop(token);
    return { ...result, tokenAgeMs: startedAt - token.requestedAt };
  }

  #toTokenSource({ auth, tls }: { auth: StoredAuth; tls?: Tls }): TokenSource {
    const request = tokenRequestOf(auth, tls, this.#allowed);
    return new TokenSource(auth, (timeoutMs) =>
      roundTrip(this.#pool, { ...request, timeoutMs }, performance.now()),
    );
  }
}

function isUnauthorized(
  result: HttpResult | Shortage,
): result is Extract<HttpResult, { kind: "response" }> {
  return typeof result !== "string" && result.kind === "response" && result.statusCode === 401;
}
