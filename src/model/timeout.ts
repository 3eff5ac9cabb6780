import { ReknockError } from "./errors.ts";

/** Stops waiting for the database after `ms`. The work itself goes on. */
export function withDatabaseTimeout<Value>(work: Promise<Value>, ms: number): Promise<Value> {
  return new Promise((resolve, reject) => {
    const message = "The database does not answer. Check that it runs.";
    const timer = setTimeout(() => reject(new ReknockError("store_unavailable", message)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
