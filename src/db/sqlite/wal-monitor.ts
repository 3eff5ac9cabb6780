import { statfsSync, statSync } from "node:fs";
import type { Database } from "better-sqlite3";
import type { Logger } from "../../model/logger.ts";
import { formatSize } from "../../model/size.ts";
import { checkpoint } from "./checkpoint.ts";
import { WAL_SIZE_LIMIT } from "./file.ts";

/**
 * Warns when a reader makes the write-ahead log grow. SQLite cannot reuse the log while any
 * connection has a read transaction open that began before the log's last write.
 */
export class WalMonitor {
  readonly #connection: Database;
  readonly #path: string;
  readonly #logger: Logger;
  /** The page at which the last checkpoint had to stop. */
  #blockedAt: number | null = null;
  #warnedAtBytes = 0;

  constructor(connection: Database, path: string, logger: Logger) {
    this.#connection = connection;
    this.#path = path;
    this.#logger = logger;
  }

  /** Call this at intervals, outside a transaction. */
  check(): void {
    const { size } = statSync(this.#path);
    const result = size > WAL_SIZE_LIMIT ? checkpoint(this.#connection, "passive") : null;
    if (result?.busy) return;
    if (!result || result.checkpointed === result.log) {
      this.#noteUnblocked();
      return;
    }

    const { checkpointed } = result;
    // A short read, such as the gateway's own, does not block two checkpoints at the same page.
    if (checkpointed === this.#blockedAt && size >= 2 * this.#warnedAtBytes) this.#warn(size);
    this.#blockedAt = checkpointed;
  }

  #warn(bytes: number): void {
    const { bavail, bsize } = statfsSync(this.#path);
    const freeBytes = bavail * bsize;
    this.#warnedAtBytes = bytes;
    this.#logger.warn(
      { file: this.#path, bytes, freeBytes },
      `The database's write-ahead log has grown to ${formatSize(bytes)}, and its disk has ` +
        `${formatSize(freeBytes)} free. It grows for as long as a reader, such as a backup or a ` +
        "sqlite3 shell, keeps a transaction open. Let that reader finish, or stop it. Never " +
        "delete the -wal file: it holds acknowledged events.",
    );
  }

  #noteUnblocked(): void {
    if (this.#warnedAtBytes > 0) {
      this.#logger.info({}, "The reader has finished, so the write-ahead log shrinks again");
    }
    this.#blockedAt = null;
    this.#warnedAtBytes = 0;
  }
}
