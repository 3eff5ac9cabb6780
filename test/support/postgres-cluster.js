import { execFile, execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, chownSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { freePort } from "./ports.js";

/** The folder of this machine's PostgreSQL server programs, or null. */
export function findPostgres() {
  const folder = spawnSync("pg_config", ["--bindir"], { encoding: "utf8" }).stdout?.trim();
  return folder && existsSync(join(folder, "initdb")) ? folder : null;
}

/** A temporary folder, and the options that run a server in it. Servers refuse to run as root. */
export function serverHome(name) {
  const cwd = mkdtempSync(join(tmpdir(), `reknock-${name}-`));
  if (process.getuid?.() !== 0) return { cwd };

  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
  chownSync(cwd, uid, gid);
  return { cwd, uid, gid };
}

/** Starts a throwaway cluster on loopback, with PostgreSQL's default durability. */
export async function startCluster(settings = {}) {
  const programs = findPostgres();
  const home = serverHome("postgres");
  const data = join(home.cwd, "data");
  const port = await freePort();

  const run = (program, ...args) =>
    promisify(execFile)(join(programs, program), ["-D", data, ...args], home);
  const start = () => run("pg_ctl", "start", "--wait", "--timeout=300", "-l", "server.log");
  const stop = (mode) => run("pg_ctl", "stop", "--wait", "--mode", mode);

  await run("initdb", "--no-sync", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale=C");
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings };
  const lines = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
  appendFileSync(join(data, "postgresql.conf"), lines.join(""));
  await start();

  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    port,
    folder: home.cwd,
    start,
    /** Stops it with no checkpoint, so that the next start has to recover. */
    crash: () => stop("immediate"),
    async destroy() {
      await stop("immediate").catch(() => {});
      rmSync(home.cwd, { recursive: true, force: true });
    },
  };
}
