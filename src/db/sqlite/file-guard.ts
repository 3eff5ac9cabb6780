import { existsSync, rmSync } from "node:fs";
import type { Database } from "better-sqlite3";
import { messageOf, printable, ReknockError } from "../../model/errors.ts";
import type { Logger } from "../../model/logger.ts";
import type { FileIdentity, LostFile } from "./file-identity.ts";
import { type Rescue, rescue } from "./rescue.ts";

const RESCUE_RETRY_MS = 10_000;

/** Refuses writes while the database's files are not at their paths, and saves the data. */
export class FileGuard {
  readonly #connection: Database;
  readonly #identity: FileIdentity;
  readonly #logger: Logger;
  #loss: { rescued: Rescue | null; remedy: string; triedAt: number } | null = null;

  constructor(connection: Database, identity: FileIdentity, logger: Logger) {
    this.#connection = connection;
    this.#identity = identity;
    this.#logger = logger;
  }

  /** Call this before each write, outside a transaction. */
  assertInPlace(): void {
    const problem = this.check();
    if (problem) throw new ReknockError("store_unavailable", problem);
  }

  /** Returns what is wrong, if anything. A rescue that failed is tried again after `retryMs`. */
  check(retryMs = RESCUE_RETRY_MS): string | null {
    const lost = this.#identity.findLost();
    if (!lost[0]) {
      if (this.#loss) this.#resume();
      return null;
    }

    if (this.#needsRescue(lost, retryMs)) this.#rescue(lost, lost[0]);
    // Callers without a key see this, so the paths are only in the log.
    return `${describe(lost[0])}, so nothing can be stored. The gateway's log has the remedy.`;
  }

  #needsRescue(lost: LostFile[], retryMs: number): boolean {
    if (!this.#loss) return true;
    const { rescued, triedAt } = this.#loss;
    if (!rescued) return performance.now() - triedAt >= retryMs;

    // Files are deleted one by one, so the file that the data was saved in may be the next to go.
    return rescued.copy ? !existsSync(rescued.copy) : lost.some(({ role }) => role === "main");
  }

  #rescue(lost: LostFile[], first: LostFile): void {
    let rescued: Rescue | null = null;
    let remedy: string;
    try {
      rescued = rescue(this.#connection, lost);
      remedy = remedyAfter(rescued, printable(this.#connection.name));
    } catch (error) {
      remedy =
        `Its data could not be saved (${messageOf(error)}), and may exist only in this process. ` +
        "Leave the gateway running and free some disk space: it will keep trying.";
    }

    if (remedy !== this.#loss?.remedy) {
      const fields = { file: first.path, copy: rescued?.copy ?? undefined };
      this.#logger.error(fields, `${describe(first)}, so nothing can be stored. ${remedy}`);
    }
    this.#loss = { rescued, remedy, triedAt: performance.now() };
  }

  #resume(): void {
    // The next write makes the copy out of date, and restoring it would then lose events.
    const copy = this.#loss?.rescued?.copy;
    if (copy) rmSync(copy, { force: true });
    this.#loss = null;
    this.#logger.info({}, "The database's files are back in place, and storing has resumed");
  }
}

function describe({ role, how }: LostFile): string {
  const file = role === "main" ? "The database file" : `The database's -${role} file`;
  return `${file} was ${how === "missing" ? "deleted or moved" : "replaced"} while in use`;
}

function remedyAfter({ copy }: Rescue, database: string): string {
  if (!copy) return "All its data has been saved in the database file. Restart the gateway.";

  return (
    `Its data has been saved in "${printable(copy)}". Stop the gateway, delete any -wal and ` +
    `-shm files of "${database}", move the copy to that path, and start again.`
  );
}
