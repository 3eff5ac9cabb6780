import { once } from "node:events";
import { isIP, type Socket } from "node:net";
import { connect as connectTls, createSecureContext, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import type { AllowedNetworks } from "./address-guard.ts";
import { AddressRace, type SpareSockets } from "./address-race.ts";
import { cachingResolver, permittedAddresses, type Resolve } from "./dns.ts";

/** Everything that decides how a connection is made. */
export interface Route {
  /** Routes with one key share connections and TLS sessions, so it must cover all the fields. */
  key: string;
  /** A name, or an address without brackets. */
  host: string;
  port: number;
  isSecure: boolean;
  allowed: AllowedNetworks;
}

const MAX_TLS_SESSIONS = 1000;

export function routeTo(url: URL, allowed: AllowedNetworks): Route {
  const isSecure = url.protocol === "https:";
  return {
    // A URL that a tenant set must not reuse a connection to a private address.
    key: `${url.origin} ${allowed === null ? "public" : "allowed"}`,
    host: url.hostname.replace(/^\[(.*)\]$/, "$1"),
    port: Number(url.port || (isSecure ? 443 : 80)),
    isSecure,
    allowed,
  };
}

/** Opens connections: looks up the name, checks and races its addresses, and then starts TLS. */
export class Connector {
  readonly #resolve: Resolve;
  readonly #spare: SpareSockets;
  readonly #sessions = new LRUCache<string, Buffer>({ max: MAX_TLS_SESSIONS });
  #secureContext: SecureContext | undefined;

  constructor(resolve: Resolve, spareSockets: number) {
    this.#resolve = cachingResolver(resolve);
    this.#spare = { count: spareSockets };
  }

  async connect(route: Route, signal: AbortSignal): Promise<Socket> {
    const lookup = permittedAddresses(route.host, route.allowed, this.#resolve);
    const race = new AddressRace(await unlessAborted(lookup, signal), route.port, this.#spare);
    const socket = await unlessAborted(race.winner, signal).finally(() => race.stop());
    return route.isSecure ? this.#startTls(socket, route, signal) : socket;
  }

  async #startTls(plain: Socket, { key, host }: Route, signal: AbortSignal): Promise<Socket> {
    try {
      this.#secureContext ??= createSecureContext();
      const socket = connectTls({
        socket: plain,
        host,
        servername: isIP(host) ? undefined : host.replace(/\.$/, ""),
        ALPNProtocols: ["http/1.1"],
        secureContext: this.#secureContext,
        session: this.#sessions.get(key),
      });
      socket.on("session", (session) => this.#sessions.set(key, session));
      socket.on("error", () => this.#sessions.delete(key));

      await once(socket, "secureConnect", { signal });
      return socket;
    } catch (error) {
      plain.destroy();
      throw error;
    }
  }
}

function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    promise.then(resolve, reject);
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason), { once: true });
  });
}
