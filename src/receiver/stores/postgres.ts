import { assertThat } from "../option-checks.ts";
import { CREATE, PRUNE, RECORD } from "./postgres-statements.ts";
import { configureStore, type Outcome, type Store, type StoreOptions } from "./store.ts";

/** The part of a pg `PoolClient` that the store uses. */
export interface PostgresClient {
  query(
    text: string,
    values?: unknown[],
  ): Promise<{ command: string; rows: Record<string, unknown>[] }>;
  on(event: "error", listener: () => void): unknown;
  off(event: "error", listener: () => void): unknown;
  release(destroy?: boolean): void;
}

/** The part of a pg `Pool` that the store uses. */
export interface PostgresPool<Client> {
  readonly totalCount: number;
  connect(): Promise<Client>;
  /** Unused. TypeScript matches overloads from the last, and needs this one to infer `Client`. */
  connect(callback: never): void;
}

/** One pruning can delete far more rows than this many requests add, so no timer is needed. */
const REQUESTS_PER_PRUNING = 100;

/**
 * Keeps its records in the table `reknock_received`, which it creates. The handler's transaction
 * is a client of the pool, between the store's `begin` and `commit`.
 */
export function postgresStore<Client extends PostgresClient>(
  pool: PostgresPool<Client>,
  options: StoreOptions = {},
): Store<Client> {
  assertThat(
    typeof pool?.totalCount === "number",
    "postgresStore takes a pg Pool, since each request needs a connection of its own.",
  );
  const { scope, retentionMs } = configureStore(options);
  let hasTable = false;
  let requests = 0;

  /**
   * Creates and prunes the table. Runs outside the event's transaction, so that the locks it takes
   * are not held while the handler runs.
   */
  async function maintain(client: Client): Promise<void> {
    if (!hasTable) await client.query(CREATE);
    hasTable = true;

    requests += 1;
    if (requests % REQUESTS_PER_PRUNING === 1) await client.query(PRUNE);
  }

  return {
    once: (id, work) =>
      withClient(pool, async (client): Promise<Outcome> => {
        await maintain(client);

        await client.query("begin");
        const { rows } = await client.query(RECORD, [scope, id, retentionMs]);
        const state = rows[0]?.state;
        if (state === "duplicate" || state === "in-progress") {
          await client.query("rollback");
          return state;
        }

        await work(client);
        await commit(client);
        return "handled";
      }),
  };
}

async function commit(client: PostgresClient): Promise<void> {
  // After a failed statement PostgreSQL answers `commit` by rolling back, and raises no error.
  const { command } = await client.query("commit");
  if (command === "COMMIT") return;

  throw new Error(
    "A statement in the handler failed, so PostgreSQL rolled the whole transaction back. Let " +
      "the error out of the handler, or put a savepoint around a statement that may fail.",
  );
}

async function withClient<Client extends PostgresClient>(
  pool: PostgresPool<Client>,
  use: (client: Client) => Promise<Outcome>,
): Promise<Outcome> {
  const client = await pool.connect();
  let isBroken = false;
  const markBroken = () => {
    isBroken = true;
  };

  // With no listener, a connection lost between two statements would end the process.
  client.on("error", markBroken);
  try {
    return await use(client);
  } catch (error) {
    await client.query("rollback").catch(markBroken);
    throw error;
  } finally {
    client.off("error", markBroken);
    client.release(isBroken);
  }
}
