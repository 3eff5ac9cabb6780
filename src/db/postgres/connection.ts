import type pg from "pg";
import { translate } from "./errors.ts";

/** Statement names are shared by all connections. Statements beyond this many run unprepared. */
const MAX_PREPARED = 500;
const names = new Map<string, string>();

/** A pooler such as PgBouncer is recognised by reporting a process id that is not the server's. */
export async function isBehindPooler(client: pg.Client): Promise<boolean> {
  const { rows } = await client.query("select pg_backend_pid() as id");
  return rows[0].id !== Reflect.get(client, "processID");
}

/**
 * A connection on which statements are pipelined: each is sent without waiting for the one before,
 * and the server runs them in order.
 */
export class Connection {
  readonly #client: pg.Client;
  #mayPrepare = false;
  #isCorked = false;
  /** The first error of this transaction. Later statements fail only as a result of it. */
  #failure: unknown = null;

  constructor(client: pg.Client) {
    this.#client = client;
  }

  /**
   * Turns on prepared statements, unless a pooler is in between: it would run them on server
   * sessions that have not prepared them.
   */
  async detectPooler(): Promise<void> {
    const isPooled = await isBehindPooler(this.#client).catch((error) =>
      Promise.reject(translate(error)),
    );
    this.#mayPrepare = !isPooled;
  }

  query(text: string, values?: unknown[]): Promise<pg.QueryResult> {
    return new Promise((resolve, reject) => this.#send({ text, values }, resolve, reject));
  }

  /** For a statement that is run often. Its rows are arrays. */
  prepared(text: string, values: unknown[]): Promise<pg.QueryResult<unknown[]>> {
    const query = { name: this.#nameOf(text), text, values, rowMode: "array" };
    return new Promise((resolve, reject) => this.#send(query, resolve, reject));
  }

  /**
   * Sends a statement without waiting. Its failure is thrown by the next query, or by the commit.
   */
  post(text: string, values?: unknown[]): void {
    const ignore = () => {};
    this.#send({ name: values && this.#nameOf(text), text, values }, ignore, ignore);
  }

  async commit(): Promise<void> {
    if (this.#failure === null) await this.query("commit");
    // After a failure the server takes a commit for a rollback, and reports no error.
    if (this.#failure !== null) throw this.#failure;
  }

  async rollBack(): Promise<void> {
    await this.query("rollback");
    this.#failure = null;
  }

  #send(
    query: pg.QueryConfig,
    onResult: (result: pg.QueryResult) => void,
    onFailure: (error: unknown) => void,
  ): void {
    this.#gatherWrites();
    this.#client.query(query, (error, result) => {
      if (!error) return onResult(result);
      this.#failure ??= translate(error);
      onFailure(this.#failure);
    });
  }

  /** Corks the socket until the next tick, so that consecutive statements share one packet. */
  #gatherWrites(): void {
    if (this.#isCorked) return;

    const { stream } = this.#client.connection;
    this.#isCorked = true;
    stream.cork();
    process.nextTick(() => {
      this.#isCorked = false;
      stream.uncork();
    });
  }

  #nameOf(text: string): string | undefined {
    if (!this.#mayPrepare) return undefined;
    if (!names.has(text) && names.size < MAX_PREPARED) names.set(text, `reknock_${names.size}`);
    return names.get(text);
  }
}
