import { once } from "node:events";
import { isIP, isIPv6, type Socket } from "node:net";
import {
  connect as connectTls,
  createSecureContext,
  type SecureContext,
  type SecureContextOptions,
} from "node:tls";
import { LRUCache } from "lru-cache";
import { isWithin } from "./address-guard.ts";
import { AddressRace, type SpareSockets } from "./address-race.ts";
import { addressesOf, cachingResolver, permittedAddresses, type Resolve } from "./dns.ts";
import type { OutboundError } from "./network-errors.ts";
import { type EgressProxy, proxyUnreachable, requestTunnel } from "./proxy.ts";
import { hostAndPortOf, type Route } from "./route.ts";
import { shortageOf } from "./shortages.ts";

/** A connection that is being opened. */
export class Opening extends AbortController {
  /** A timeout now is the egress proxy's failure, and not the receiver's. */
  isWaitingForProxy = false;
}

const MAX_TLS_SESSIONS = 1000;
const MAX_TLS_CONTEXTS = 1000;

/** How many of a name's addresses the proxy is asked for, one after another. */
const MAX_TUNNEL_TRIES = 3;

/** Opens connections: looks up the name, checks and races its addresses, and then starts TLS. */
export class Connector {
  readonly #resolve: Resolve;
  readonly #spare: SpareSockets;
  readonly #proxy: EgressProxy | undefined;
  readonly #sessions = new LRUCache<string, Buffer>({ max: MAX_TLS_SESSIONS });
  readonly #contexts = new LRUCache<string, SecureContext, SecureContextOptions>({
    max: MAX_TLS_CONTEXTS,
    memoMethod: (_key, _old, { context }) => createSecureContext(context),
  });

  constructor(resolve: Resolve, spareSockets: number, proxy?: EgressProxy) {
    this.#resolve = cachingResolver(resolve);
    this.#spare = { count: spareSockets };
    this.#proxy = proxy;
  }

  async connect(route: Route, opening: Opening): Promise<Socket> {
    const socket = await this.#connectPlain(route, opening);
    return route.isSecure ? this.#startTls(socket, route, opening.signal) : socket;
  }

  async #connectPlain({ host, port, allowed }: Route, opening: Opening): Promise<Socket> {
    const [proxy, { signal }] = [this.#proxy, opening];
    if (proxy?.resolves && !isIP(host)) return this.#tunnel(proxy, [host], port, opening);

    const addresses = await unlessAborted(permittedAddresses(host, allowed, this.#resolve), signal);
    const direct = proxy ? addresses.filter((ip) => isWithin(ip, proxy.bypass)) : addresses;
    if (proxy && direct.length === 0) return this.#tunnel(proxy, addresses, port, opening);
    return this.#race(direct, port, signal);
  }

  #race(addresses: string[], port: number, signal: AbortSignal): Promise<Socket> {
    const race = new AddressRace(addresses, port, this.#spare);
    return unlessAborted(race.winner, signal).finally(() => race.stop());
  }

  /** IPv4 goes first. This machine's own routes say nothing of whether the proxy has IPv6. */
  async #tunnel(proxy: EgressProxy, hosts: string[], port: number, opening: Opening) {
    const sorted = hosts.toSorted((a, b) => Number(isIPv6(a)) - Number(isIPv6(b)));
    let refusal: OutboundError | null = null;

    opening.isWaitingForProxy = true;
    for (const host of sorted.slice(0, MAX_TUNNEL_TRIES)) {
      const socket = await this.#connectToProxy(proxy, opening.signal);
      const authority = isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
      try {
        refusal = await unlessAborted(requestTunnel(socket, proxy, authority), opening.signal);
        opening.isWaitingForProxy = refusal !== null;
        if (!refusal) return socket;
      } finally {
        if (opening.isWaitingForProxy) socket.destroy();
      }
    }
    throw refusal;
  }

  /** The operator chose the proxy, so the address guard does not apply to it. */
  async #connectToProxy({ url }: EgressProxy, signal: AbortSignal): Promise<Socket> {
    const { host, port } = hostAndPortOf(url);
    try {
      const addresses = await unlessAborted(addressesOf(host, this.#resolve), signal);
      return await this.#race(addresses, port, signal);
    } catch (error) {
      throw shortageOf(error) ? error : proxyUnreachable(error);
    }
  }

  async #startTls(plain: Socket, { key, host, tls }: Route, signal: AbortSignal): Promise<Socket> {
    try {
      const socket = connectTls({
        socket: plain,
        host,
        servername: isIP(host) ? undefined : host.replace(/\.$/, ""),
        ALPNProtocols: ["http/1.1"],
        secureContext: this.#contexts.memo(tls.key, { context: tls.settings }),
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
