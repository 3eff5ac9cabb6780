import type pg from "pg";
import { ReknockError } from "../../model/errors.ts";
import { Connection } from "./connection.ts";
import type { Connector } from "./connector.ts";
import { unavailable } from "./errors.ts";

export class Pool {
  readonly #connector: Connector;
  readonly #pool: pg.Pool;
  readonly #connections = new WeakMap<pg.PoolClient, Connection>();

  /** `queryTimeoutMs` bounds the wait for a server that vanished without closing the socket. */
  constructor(connector: Connector, size: number, queryTimeoutMs?: number) {
    this.#connector = connector;
    this.#pool = connector.newPool({ max: size, pipeline: true, query_timeout: queryTimeoutMs });
  }

  /** Runs `work`, which begins a transaction, and commits it. */
  async transact<Value>(work: (connection: Connection) => Promise<Value>): Promise<Value> {
    const client = await this.#connector
      .acquire(this.#pool)
      .catch((error) => Promise.reject(unavailable(error)));
    const known = this.#connections.get(client);
    const connection = known ?? new Connection(client);
    this.#connections.set(client, connection);

    let isBroken = false;
    try {
      if (!known) await connection.detectPooler();
      const value = await work(connection);
      await connection.commit();
      return value;
    } catch (error) {
      isBroken = error instanceof ReknockError && error.code === "store_unavailable";
      if (!isBroken) {
        isBroken = await connection.rollBack().then(
          () => false,
          () => true,
        );
      }
      throw error;
    } finally {
      client.release(isBroken);
    }
  }

  /** For a statement that may not run inside a transaction. */
  async runBare(text: string): Promise<void> {
    await this.#pool.query(text);
  }

  async close(): Promise<void> {
    await this.#pool.end();
  }
}
