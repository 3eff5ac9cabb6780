import pg from "pg";
import { ReknockError } from "../../model/errors.ts";
import { Connection } from "./connection.ts";
import { unavailable } from "./errors.ts";

export function clientConfig(url: string): pg.ClientConfig {
  const types = new pg.TypeOverrides();
  // Times and counts are far below 2^53.
  types.setTypeParser(pg.types.builtins.INT8, Number);

  return {
    connectionString: url,
    fallback_application_name: "reknock",
    connectionTimeoutMillis: 5000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types,
  };
}

/** The driver leaves the socket open when a login fails on its own side, as with no password. */
class Client extends pg.Client {
  constructor(config?: string | pg.ClientConfig) {
    super(config);
    this.connection.once("error", () => this.connection.stream.destroy());
  }
}

export class Pool {
  readonly #pool: pg.Pool;
  readonly #connections = new WeakMap<pg.PoolClient, Connection>();

  /** `queryTimeoutMs` bounds the wait for a server that vanished without closing the socket. */
  constructor(url: string, size: number, queryTimeoutMs?: number) {
    const config = { ...clientConfig(url), pipeline: true, query_timeout: queryTimeoutMs };
    this.#pool = new pg.Pool({ ...config, Client, max: size });
    // These errors can be ignored: a broken connection also fails its next query.
    this.#pool.on("error", () => {});
    this.#pool.on("connect", (client) => client.on("error", () => {}));
  }

  /** Runs `work`, which begins a transaction, and commits it. */
  async transact<Value>(work: (connection: Connection) => Promise<Value>): Promise<Value> {
    const client = await this.#pool.connect().catch((error) => Promise.reject(unavailable(error)));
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
