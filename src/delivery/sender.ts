import { Agent } from "undici";
import type { Exchange } from "../model/delivery.ts";
import type { Target } from "../model/destination.ts";
import { memoise } from "../model/memo.ts";
import type { Lease } from "../store/queue/lease.ts";
import { type Allowance, assertPermittedHost, type Network } from "./address-guard.ts";
import { describeFailure } from "./failure.ts";
import { type Endpoint, endpointOf, headersOf } from "./request.ts";
import { guardedLookup, isolated, type Resolve, systemResolve } from "./resolver.ts";
import { ResponseReader } from "./response-reader.ts";

const MOST_ENDPOINTS = 5000;

/** Makes the HTTP request of an attempt. A receiver's failure is a result, never an exception. */
export class Sender {
  readonly #allowed: readonly Network[];
  readonly #resolve: Resolve;
  readonly #agents = new Map<string, Agent>();
  readonly #endpointOf = memoise((json) => this.#toEndpoint(JSON.parse(json)), MOST_ENDPOINTS);

  constructor(allowed: readonly Network[], resolve: Resolve = systemResolve) {
    this.#allowed = allowed;
    this.#resolve = isolated(resolve);
  }

  async send(lease: Lease): Promise<Exchange> {
    try {
      const allowed = this.#allowanceOf(lease.target);
      const endpoint = this.#endpointOf(JSON.stringify(lease.target));
      const { origin, path, echoes } = endpoint;
      const headers = headersOf(lease, endpoint);

      return await new Promise((onResult) => {
        this.#agentFor(lease.timeoutMs, allowed).dispatch(
          { origin, path, method: "POST", headers, body: lease.event.payload },
          new ResponseReader(lease.timeoutMs, echoes, onResult),
        );
      });
    } catch (error) {
      return { kind: "error", durationMs: 0, error: describeFailure(error) };
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#agents.values()].map((agent) => agent.destroy()));
  }

  #toEndpoint(target: Target): Endpoint {
    const endpoint = endpointOf(target);
    // A literal address never reaches the lookup.
    assertPermittedHost(endpoint.hostname, this.#allowanceOf(target));
    return endpoint;
  }

  #allowanceOf({ publicOnly }: Target): Allowance {
    return publicOnly ? null : this.#allowed;
  }

  /**
   * A request cannot be aborted while it connects, so only the agent's own connect timeout frees
   * that socket. So there is an agent for each timeout in use, to the second. Tenants' URLs have
   * their own, or they could reuse a connection that only the operator's may open.
   */
  #agentFor(timeoutMs: number, allowed: Allowance): Agent {
    const seconds = Math.ceil(timeoutMs / 1000);
    const key = `${seconds} ${allowed === null}`;
    const agent = this.#agents.get(key) ?? this.#newAgent((seconds + 1) * 1000, allowed);
    this.#agents.set(key, agent);
    return agent;
  }

  #newAgent(connectTimeoutMs: number, allowed: Allowance): Agent {
    return new Agent({
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: {
        timeout: connectTimeoutMs,
        lookup: guardedLookup(this.#resolve, allowed),
        autoSelectFamily: true,
        // Node's 250 ms gives up on an address that is merely far away.
        autoSelectFamilyAttemptTimeout: 1000,
      },
    });
  }
}
