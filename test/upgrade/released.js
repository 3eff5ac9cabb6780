import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { RELEASED_COMMIT } from "../support/programs.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Builds the command of the release, or of another commit, in an empty folder. Returns its file. */
export function buildReleased(folder, commit = RELEASED_COMMIT) {
  const archive = join(folder, "released.tar");
  execFileSync("git", ["archive", "--output", archive, commit], { cwd: ROOT });
  execFileSync("tar", ["-xf", archive], { cwd: folder });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  execFileSync(join(ROOT, "node_modules/.bin/vite"), ["build"], { cwd: folder });
  return join(folder, "dist/program/main.js");
}
