import { Connection } from "./connection.ts";
import { Connector, type Opening } from "./connector.ts";
import type { Resolve } from "./dns.ts";
import type { EgressProxy } from "./proxy.ts";
import type { Route } from "./route.ts";

/** Servers commonly close an idle connection after 5 s, and closing first avoids the race. */
const DEFAULT_IDLE_MS = 4000;
const MAX_IDLE_MS = 60_000;
const IDLE_MARGIN_MS = 2000;

/** Keeps connections for reuse. Those in use, idle and being opened all count towards one limit. */
export class ConnectionPool {
  readonly #maxSockets: number;
  readonly #connector: Connector;
  readonly #open = new Set<Connection>();
  /** Each idle connection with the timer that will close it, the longest idle first. */
  readonly #idle = new Map<Connection, NodeJS.Timeout>();
  readonly #idleByRoute = new Map<string, Connection[]>();
  #opening = 0;

  constructor(maxSockets: number, resolve: Resolve, proxy?: EgressProxy) {
    this.#maxSockets = maxSockets;
    this.#connector = new Connector(resolve, Math.floor(maxSockets / 4), proxy);
  }

  /** Whether every socket is taken by a request. */
  get isFull(): boolean {
    return this.#size - this.#idle.size >= this.#maxSockets;
  }

  /** Takes the route's most recently used connection, so that surplus ones expire. */
  takeIdle(route: Route): Connection | undefined {
    const connection = this.#idleByRoute.get(route.key)?.at(-1);
    if (connection) this.#removeFromIdle(connection);
    return connection;
  }

  async open(route: Route, opening: Opening): Promise<Connection> {
    if (this.#size >= this.#maxSockets) this.closeLongestIdle();

    this.#opening += 1;
    try {
      const socket = await this.#connector.connect(route, opening);
      const connection = new Connection(socket, route.key, (closed) => this.#forget(closed));
      this.#open.add(connection);
      return connection;
    } finally {
      this.#opening -= 1;
    }
  }

  /** `keepAlive` is the response's header of that name, which may say how long the server waits. */
  keep(connection: Connection, keepAlive: string): void {
    const timer = setTimeout(() => connection.destroy(), idleTimeOf(keepAlive));
    this.#idle.set(connection, timer);

    const ofRoute = this.#idleByRoute.get(connection.routeKey);
    if (ofRoute) ofRoute.push(connection);
    else this.#idleByRoute.set(connection.routeKey, [connection]);
  }

  closeLongestIdle(): void {
    const [longestIdle] = this.#idle.keys();
    longestIdle?.destroy();
  }

  close(): void {
    for (const connection of this.#open) connection.destroy();
  }

  get #size(): number {
    return this.#open.size + this.#opening;
  }

  #forget(connection: Connection): void {
    this.#open.delete(connection);
    if (this.#idle.has(connection)) this.#removeFromIdle(connection);
  }

  #removeFromIdle(connection: Connection): void {
    clearTimeout(this.#idle.get(connection));
    this.#idle.delete(connection);

    const ofRoute = this.#idleByRoute.get(connection.routeKey) ?? [];
    ofRoute.splice(ofRoute.lastIndexOf(connection), 1);
    if (ofRoute.length === 0) this.#idleByRoute.delete(connection.routeKey);
  }
}

function idleTimeOf(keepAlive: string): number {
  const seconds = /timeout=(\d+)/i.exec(keepAlive)?.[1];
  if (seconds === undefined) return DEFAULT_IDLE_MS;

  const serverWaitsMs = Number(seconds) * 1000;
  return Math.min(MAX_IDLE_MS, Math.max(serverWaitsMs - IDLE_MARGIN_MS, serverWaitsMs / 2));
}
