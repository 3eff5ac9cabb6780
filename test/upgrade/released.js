import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { RELEASED_COMMIT } from "../support/programs.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Builds the released commit's command in an empty folder, and returns the file to run. */
export function buildReleased(folder) {
  const archive = join(folder, "released.tar");
  execFileSync("git", ["archive", "--output", archive, RELEASED_COMMIT], { cwd: ROOT });
  execFileSync("tar", ["-xf", archive], { cwd: folder });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  execFileSync(join(ROOT, "node_modules/.bin/vite"), ["build"], { cwd: folder });
  return join(folder, "dist/program/main.js");
}
