import { ReknockError } from "../../model/errors.ts";
import { FORMAT_1 } from "./format-1.ts";
import { FORMAT_2 } from "./format-2.ts";
import type { Ddl, MigrationStep } from "./step.ts";

/** The nth entry makes format n out of format n - 1. A released format never changes. */
const MIGRATIONS: MigrationStep[][] = [FORMAT_1, FORMAT_2];

export const CURRENT_FORMAT = MIGRATIONS.length;

/** Receives one line for each stage of an upgrade. */
export type UpgradeLog = (message: string) => void;

/**
 * Yields the scripts that bring a database from `format` to `goal`, and logs each as it starts.
 * The engine runs them all in one transaction, so a process that is killed changes nothing.
 */
export function* migrationScripts(
  format: number,
  ddl: Ddl,
  log: UpgradeLog,
  goal = CURRENT_FORMAT,
): Generator<string> {
  const steps = MIGRATIONS.slice(format, goal).flat();
  const upgrading = `Upgrading the database from format ${format} to ${goal}`;

  for (const [index, { description, sql }] of steps.entries()) {
    if (format > 0) log(`${upgrading}, step ${index + 1} of ${steps.length}: ${description}`);
    yield sql(ddl);
  }
}

/** Call this after the migration has committed. */
export function logUpgraded(formatBefore: number, log: UpgradeLog): void {
  const wasUpgraded = formatBefore > 0 && formatBefore < CURRENT_FORMAT;
  if (wasUpgraded) log(`Upgraded the database to format ${CURRENT_FORMAT}`);
}

/** The check at start-up. */
export function assertNotNewer(format: number): void {
  if (format <= CURRENT_FORMAT) return;

  throw new ReknockError(
    "invalid_configuration",
    `The database was written by a newer version of Reknock (its format is ${format}; this ` +
      `version reads up to ${CURRENT_FORMAT}). Upgrade Reknock, or use another --database.`,
  );
}

/** The check at the start of every transaction, since another process may migrate at any time. */
export function assertCurrentFormat(format: number): void {
  if (format === CURRENT_FORMAT) return;

  const remedy =
    format > CURRENT_FORMAT
      ? "A newer version of Reknock has upgraded it. Replace this process with that version."
      : "It has been replaced by an older copy. Restart this process to upgrade it.";
  throw new ReknockError(
    "store_unavailable",
    `The database is now in format ${format}, and this process needs ${CURRENT_FORMAT}. ${remedy}`,
  );
}
