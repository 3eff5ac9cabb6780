import { assertKnownOptions, assertPositive, assertThat } from "../option-checks.ts";

export type Outcome = "handled" | "duplicate" | "in-progress";

/** Remembers which events have been handled. */
export interface Store<Transaction> {
  /**
   * Runs `work` and records `id`, unless the id is already recorded or is being handled elsewhere.
   * If `work` throws, nothing is recorded and the error is rethrown.
   */
  once(id: string, work: (transaction: Transaction) => Promise<void>): Promise<Outcome>;
}

export interface StoreOptions {
  /**
   * Separates the records of receivers that share a database. An event has the same id at every
   * destination, so a second receiver in the same scope would drop the event as a duplicate.
   * Default: `default`.
   */
  scope?: string;
  /** How long an id is remembered. Default: 7 days, twice the longest retry preset. */
  retentionSeconds?: number;
}

const RETENTION_SECONDS = 7 * 24 * 60 * 60;

export function configureStore(options: StoreOptions): { scope: string; retentionMs: number } {
  assertKnownOptions(options, ["scope", "retentionSeconds"], "A store");
  const { scope = "default", retentionSeconds = RETENTION_SECONDS } = options;

  assertThat(
    typeof scope === "string" && /^[^\0]{1,100}$/.test(scope),
    "scope must be a name of 1 to 100 characters.",
  );
  assertPositive("retentionSeconds", retentionSeconds);
  return { scope, retentionMs: Math.ceil(retentionSeconds * 1000) };
}
