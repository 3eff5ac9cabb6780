import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { isBehindPooler } from "./connection.ts";
import type { Connector } from "./connector.ts";

const CHANNEL = "reknock_work";

/** Keeps a NOTIFY payload under its limit of 8,000 bytes. */
const MAX_LANES_PER_MESSAGE = 500;
const MIN_GAP_MS = 10;
/** A process with a worker of its own needs the others only to share the load, which can wait. */
const MIN_GAP_WITH_WORKER_MS = 100;
const RECONNECT_MS = 1000;
const QUERY_TIMEOUT_MS = 5000;

/**
 * Tells other processes which lanes have new work, with LISTEN and NOTIFY. A transaction that
 * notifies holds a cluster-wide lock until it commits, so notifications are batched and sent after
 * the commit. Any of them may be lost; polling makes up for that.
 */
export class WorkNotifier {
  readonly #connector: Connector;
  readonly #sender: pg.Pool;
  readonly #origin = randomUUID();
  readonly #unsent = new Set<number>();
  #sending: Promise<void> | null = null;
  #listener: pg.Client | null = null;
  #reconnect: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(connector: Connector) {
    this.#connector = connector;
    this.#sender = connector.newPool({ max: 1, query_timeout: QUERY_TIMEOUT_MS });
  }

  announce(laneIds: number[]): void {
    if (laneIds.length === 0 || this.#isClosed) return;
    for (const laneId of laneIds) this.#unsent.add(laneId);
    this.#sending ??= this.#drain();
  }

  listen(onWork: (laneIds: number[]) => void): void {
    const client = this.#connector.newClient({ query_timeout: QUERY_TIMEOUT_MS });
    this.#listener = client;

    client.on("notification", ({ channel, payload = "" }) => {
      if (channel !== CHANNEL) return;
      const [origin, ...laneIds] = payload.split(" ");
      if (origin !== this.#origin) onWork(laneIds.map(Number).filter(Number.isSafeInteger));
    });
    client.on("error", () => void client.end());
    client.once("end", () => {
      if (!this.#isClosed) this.#reconnect = setTimeout(() => this.listen(onWork), RECONNECT_MS);
    });

    this.#subscribe(client).catch(() => client.end());
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#reconnect);
    await this.#sending;
    await Promise.all([this.#sender.end(), this.#listener?.end()]);
  }

  async #subscribe(client: pg.Client): Promise<void> {
    await client.connect();
    if (await isBehindPooler(client)) await this.#awaitTestNotification(client);
    await client.query(`listen ${CHANNEL}`);
  }

  /**
   * Resolves once a notification gets through the pooler, which in transaction mode is never. There
   * a LISTEN stays on a server connection that no client holds, and the pooler logs a warning for
   * each notification. So the test uses a channel that is notified only once.
   */
  async #awaitTestNotification(client: pg.Client): Promise<void> {
    const channel = `reknock_test_${randomUUID().replaceAll("-", "")}`;
    await client.query(`listen ${channel}`);

    const arrival = new Promise((resolve) => client.once("notification", resolve));
    await this.#sender.query(`notify ${channel}`);
    await arrival;
  }

  async #drain(): Promise<void> {
    while (this.#unsent.size > 0) {
      const laneIds = [...this.#unsent].slice(0, MAX_LANES_PER_MESSAGE);
      for (const laneId of laneIds) this.#unsent.delete(laneId);

      await this.#sender
        .query("select pg_notify($1, $2)", [CHANNEL, [this.#origin, ...laneIds].join(" ")])
        .catch(() => this.#unsent.clear());
      await sleep(this.#listener && !this.#isClosed ? MIN_GAP_WITH_WORKER_MS : MIN_GAP_MS);
    }
    this.#sending = null;
  }
}
