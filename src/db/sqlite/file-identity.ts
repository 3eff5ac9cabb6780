import { realpathSync, statSync } from "node:fs";
import { codeOf } from "../../model/errors.ts";

/** A path that no longer leads to the file which the connection has open. */
export interface LostFile {
  role: "main" | "wal" | "shm";
  path: string;
  how: "missing" | "replaced";
}

/**
 * Remembers which files a connection has open. The system lets SQLite go on writing to a file that
 * was deleted or replaced, and reports no error, but the next start would not find that data.
 */
export class FileIdentity {
  readonly walPath: string;
  readonly #files: { role: LostFile["role"]; path: string; id: FileId | null }[];

  /** Call this while a connection in WAL mode is open, so that all three files exist. */
  constructor(database: string) {
    // SQLite follows symbolic links, and keeps its other files beside the target.
    const target = realpathSync(database);
    this.walPath = `${target}-wal`;
    const paths = [
      ["main", database],
      ["wal", this.walPath],
      ["shm", `${target}-shm`],
    ] as const;
    this.#files = paths.map(([role, path]) => ({ role, path, id: idOf(path) }));
  }

  findLost(): LostFile[] {
    const lost: LostFile[] = [];
    for (const { role, path, id } of this.#files) {
      const found = idOf(path);
      if (found?.ino === id?.ino && found?.dev === id?.dev) continue;
      lost.push({ role, path, how: found ? "replaced" : "missing" });
    }
    return lost;
  }
}

interface FileId {
  dev: bigint;
  ino: bigint;
}

/** Null if the next start could not open a file at this path. */
function idOf(path: string): FileId | null {
  try {
    return statSync(path, { bigint: true });
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EACCES", "ELOOP", "ESTALE"].includes(codeOf(error))) return null;
    throw error;
  }
}
