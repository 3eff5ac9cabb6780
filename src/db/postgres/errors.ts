import pg from "pg";
import { messageOf, printable, ReknockError } from "../../model/errors.ts";

/** SQLSTATEs that mean a server outage, rather than a fault in the statement or its data. */
const OUTAGE = /^(08|25|28|53|55|57|58|XX|3F000|42501|42P01)/;

export function translate(error: unknown): unknown {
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

export function unavailable(cause: unknown): ReknockError {
  return new ReknockError(
    "store_unavailable",
    `The database cannot be used just now (${printable(messageOf(cause))}). Retry in a moment.`,
    { cause },
  );
}
