import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { findPostgres } from "./postgres-cluster.js";

export const hasServerPrograms = findPostgres() !== null;
export const hasPostgres = hasServerPrograms || Boolean(process.env.REKNOCK_TEST_DATABASE);

/** Debian keeps it in a folder that only root has on its PATH. */
export const pgbouncer = ["pgbouncer", "/usr/sbin/pgbouncer"].find(
  (program) => spawnSync(program, ["--version"]).status === 0,
);

/** Whether system calls can be watched here. */
export const canTrace = spawnSync("strace", ["-e", "trace=none", "true"]).status === 0;

export const hasCurl = spawnSync("curl", ["--version"]).status === 0;

/** Whether the limits of a running process can be changed here. */
export const hasPrlimit = spawnSync("prlimit", ["--version"]).status === 0;

export const hasTinyproxy = spawnSync("tinyproxy", ["-v"]).status === 0;

export const hasPromtool = spawnSync("promtool", ["--version"]).status === 0;

/** A package of its own, because openapi-typescript does not run on this project's TypeScript. */
export const CLIENT_GENERATOR = fileURLToPath(new URL("../openapi/generator", import.meta.url));

export const hasClientGenerator = existsSync(join(CLIENT_GENERATOR, "node_modules"));

/** The commit of the last release, which the upgrade tests build and run. */
export const RELEASED_COMMIT = "f73d22a";

export const hasReleasedCommit =
  spawnSync("git", ["cat-file", "-e", `${RELEASED_COMMIT}^{commit}`]).status === 0;

/** The path of a Chromium for the browser tests. */
export const chromium = (
  process.env.REKNOCK_TEST_CHROMIUM
    ? [process.env.REKNOCK_TEST_CHROMIUM]
    : ["chromium", "chromium-browser", "google-chrome"].flatMap(placesOnPath)
).find(existsSync);

function placesOnPath(program) {
  return (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, program));
}

/** Vitest's global set-up: says what cannot be tested on this machine, which CI does not allow. */
export default function reportMissing() {
  const missing = [
    !hasPostgres &&
      "every test on PostgreSQL. Install the server (on Debian: apt-get install postgresql), " +
        "or set REKNOCK_TEST_DATABASE to the URL of a user who may create databases.",
    hasPostgres &&
      !hasServerPrograms &&
      "the tests that restart PostgreSQL. Install the server, so that pg_config --bindir finds it.",
    !pgbouncer && "the PgBouncer test. Install it (on Debian: apt-get install pgbouncer).",
    !canTrace && "the test that watches for fsync. It needs Linux and strace.",
    !hasCurl && "the test of the steps that --dev prints. Install curl.",
    !hasPrlimit && "the tests of unwritable files. They need Linux and prlimit, from util-linux.",
    !hasTinyproxy &&
      "the tests of the egress proxy. Install tinyproxy (on Debian: apt-get install tinyproxy-bin).",
    !hasPromtool &&
      "the test of the alerting rules. Install promtool (on Debian 12 it is in prometheus).",
    !hasClientGenerator &&
      "the test of a generated client. Run npm ci --prefix test/openapi/generator.",
    !hasReleasedCommit &&
      "the upgrade beside a released process. It needs git, and a clone with its full history.",
    !chromium &&
      "the browser tests. Install Chromium (on Debian: apt-get install chromium), " +
        "or set REKNOCK_TEST_CHROMIUM to its path.",
  ].filter(Boolean);
  const report = missing.map((what) => `Left out: ${what}`).join("\n");

  if (report && process.env.CI === "true") throw new Error(report);
  return () => report && console.warn(`\n${report}\n`);
}
