import { LRUCache } from "lru-cache";
import type { Target } from "../model/destination.ts";
import { type Logger, SILENT } from "../model/logger.ts";
import { runInSteps } from "../model/steps.ts";
import type { ClaimedDelivery } from "../operations/dispatch/leases.ts";
import type { HttpResult } from "../policy/classification.ts";
import { CAPACITY } from "../policy/fairness.ts";
import { assertPermittedHost, type Network } from "./address-guard.ts";
import { ConnectionPool } from "./connection-pool.ts";
import { readDescriptorLimit, socketsWithin } from "./descriptor-limit.ts";
import { type Resolve, systemResolve } from "./dns.ts";
import { describeFailure } from "./network-errors.ts";
import { type Endpoint, endpointOf, requestOf } from "./request.ts";
import { RoundTrip } from "./round-trip.ts";
import { type Shortage, ShortageLog } from "./shortages.ts";

const MAX_ENDPOINTS = 5000;

/** Makes the HTTP request of an attempt. A receiver's failure is a result, never an exception. */
export class Sender {
  /** How many requests the limit on open files has room for. It may be very large, or Infinity. */
  readonly maxSockets: number;

  readonly #allowed: readonly Network[];
  readonly #pool: ConnectionPool;
  readonly #shortages: ShortageLog;
  /** By the JSON of a target, so that a changed destination gets a new entry. */
  readonly #endpoints = new LRUCache<string, Endpoint>({
    max: MAX_ENDPOINTS,
    memoMethod: (json) => this.#toEndpoint(JSON.parse(json)),
  });

  constructor(
    allowed: readonly Network[],
    resolve: Resolve = systemResolve,
    logger: Logger = SILENT,
    descriptorLimit = readDescriptorLimit(),
  ) {
    this.maxSockets = socketsWithin(descriptorLimit);
    this.#allowed = allowed;
    this.#pool = new ConnectionPool(this.maxSockets, resolve);
    this.#shortages = new ShortageLog(logger);

    if (this.maxSockets < CAPACITY.sockets) {
      logger.info(
        { descriptorLimit, maxSockets: this.maxSockets },
        "The limit on open files lowers the number of requests in flight. For more, raise ulimit -n",
      );
    }
  }

  /** Resolves to null if no request was made, because this machine is short of something. */
  async send(delivery: ClaimedDelivery): Promise<HttpResult | null> {
    const outcome = await this.#roundTrip(delivery);
    if (typeof outcome !== "string") return outcome;

    this.#pool.closeLongestIdle();
    this.#shortages.add(outcome);
    return null;
  }

  async close(): Promise<void> {
    this.#pool.close();
  }

  async #roundTrip(delivery: ClaimedDelivery): Promise<HttpResult | Shortage> {
    // The lease is already running, so the time spent signing counts towards the timeout.
    const startedAt = performance.now();
    try {
      const endpoint = this.#endpoints.memo(JSON.stringify(delivery.target));
      const request = await runInSteps(requestOf(delivery, endpoint));
      if (this.#pool.isFull) return "descriptors";

      return await new Promise((report) => {
        new RoundTrip(this.#pool, request, startedAt, report).start();
      });
    } catch (error) {
      return { kind: "error", durationMs: 0, ...describeFailure(error) };
    }
  }

  #toEndpoint(target: Target): Endpoint {
    const allowed = target.publicOnly ? null : this.#allowed;
    assertPermittedHost(new URL(target.url).hostname, allowed);
    return endpointOf(target, allowed);
  }
}
