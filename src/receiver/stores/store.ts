import { refuseUnknown, requirePositive, requireThat } from "../option-checks.ts";

export type Outcome = "handled" | "duplicate" | "in-progress";

/** Remembers which events have been handled. */
export interface Store<Transaction> {
  /**
   * Runs `work` and records `id`, unless it is recorded already or someone else is at work on it.
   * If `work` throws, nothing is recorded and the error is passed on.
   */
  once(id: string, work: (transaction: Transaction) => Promise<void>): Promise<Outcome>;
}

export interface StoreOptions {
  /**
   * Keeps apart the records of receivers that share a database. One event has the same id at
   * every destination, so without it the second would take it for a duplicate. Default: `default`.
   */
  scope?: string;
  /** How long an id is remembered. Default: 7 days, twice the longest retry preset. */
  retentionSeconds?: number;
}

const RETENTION_SECONDS = 7 * 24 * 60 * 60;

export function configureStore(options: StoreOptions): { scope: string; retentionMs: number } {
  refuseUnknown(options, ["scope", "retentionSeconds"], "A store");
  const { scope = "default", retentionSeconds = RETENTION_SECONDS } = options;

  requireThat(
    typeof scope === "string" && /^[^\0]{1,100}$/.test(scope),
    "scope must be a name of 1 to 100 characters.",
  );
  requirePositive("retentionSeconds", retentionSeconds);
  return { scope, retentionMs: Math.ceil(retentionSeconds * 1000) };
}
