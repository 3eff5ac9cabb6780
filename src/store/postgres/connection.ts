import { CamelCasePlugin, Kysely, PostgresDialect, type PostgresPoolClient } from "kysely";
import pg from "pg";
import { messageOf, printable, ReknockError } from "../../model/errors.ts";
import type { Session } from "../session.ts";
import type { Tables } from "../tables.ts";
import { postgresDialect } from "./dialect.ts";

/** One pooled connection, for the length of a transaction. */
export interface Connection extends Pick<Session, "db" | "dialect"> {
  query(text: string, values?: unknown[]): Promise<pg.QueryResult>;
}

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

  /** `silenceMs` is how long to wait on a server that has vanished without closing the socket. */
  constructor(url: string, size: number, silenceMs?: number) {
    this.#pool = new pg.Pool({ ...clientConfig(url), Client, max: size, query_timeout: silenceMs });
    // A connection that breaks reports it to its next query as well.
    this.#pool.on("error", () => {});
    this.#pool.on("connect", (client) => client.on("error", () => {}));
  }

  /** Runs `work`, which begins a transaction, and commits it. */
  async transact<Value>(work: (connection: Connection) => Promise<Value>): Promise<Value> {
    const client = await this.#pool.connect().catch((error) => Promise.reject(unavailable(error)));
    const connection = this.#connections.get(client) ?? wrap(client);
    this.#connections.set(client, connection);

    let isBroken = false;
    try {
      const value = await work(connection);
      await connection.query("commit");
      return value;
    } catch (error) {
      isBroken = error instanceof ReknockError && error.code === "store_unavailable";
      if (!isBroken)
        isBroken = await client.query("rollback").then(
          () => false,
          () => true,
        );
      throw error;
    } finally {
      client.release(isBroken);
    }
  }

  async close(): Promise<void> {
    await this.#pool.end();
  }
}

function wrap(client: pg.PoolClient): Connection {
  const query = (text: string, values?: unknown[]) =>
    client.query(text, values).catch((error) => Promise.reject(translate(error)));

  // Kysely's type also asks for cursors, which it uses only to stream.
  const pinned = { query, release() {} } as unknown as PostgresPoolClient;
  const db = new Kysely<Tables>({
    dialect: new PostgresDialect({ pool: { connect: async () => pinned, async end() {} } }),
    plugins: [new CamelCasePlugin()],
  });
  return { query, db, dialect: postgresDialect(db) };
}

/** SQLSTATEs that mean trouble with the server, rather than with the statement or its data. */
const OUTAGE = /^(08|25|28|53|55|57|58|XX|3F000|42501|42P01)/;

function translate(error: unknown): unknown {
  if (!(error instanceof pg.DatabaseError)) return unavailable(error);

  if (error.code === "53100") {
    const message =
      "PostgreSQL's disk is full, so nothing was stored. Free some space, then retry.";
    return new ReknockError("store_full", message);
  }
  if (OUTAGE.test(error.code ?? "")) return unavailable(error);

  // The driver's error quotes the row at fault, which may hold a secret or a payload.
  return Object.assign(new Error(error.message), { code: error.code });
}

function unavailable(cause: unknown): ReknockError {
  return new ReknockError(
    "store_unavailable",
    `The database cannot be used just now (${printable(messageOf(cause))}). Retry in a moment.`,
    { cause },
  );
}
