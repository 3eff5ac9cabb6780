// Installs the `npm pack` tarball in an empty folder, and uses it as someone without a clone would.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const KEY = "a-key-for-the-smoke-test";
const PAYLOAD = '{"smoke": true}';
const SQLITE = "node_modules/better-sqlite3";
const ADDON = `${SQLITE}/build/Release/better_sqlite3.node`;

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "reknock-smoke-"));

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8" });
const manifestOf = (...path) => JSON.parse(readFileSync(join(...path, "package.json"), "utf8"));

try {
  install();
  checkExports();
  await checkServing();
  console.log("The packed tarball installs, imports, serves and delivers.");
} finally {
  rmSync(folder, { recursive: true, force: true });
}

/** Takes SQLite at the clone's version with the clone's addon, since compiling it takes minutes. */
function install() {
  const packed = run(root, "npm", "pack", "--silent", "--pack-destination", folder);
  const tarball = `./${packed.trim().split("\n").at(-1)}`;
  const overrides = { "better-sqlite3": manifestOf(root, SQLITE).version };

  writeFileSync(join(folder, "package.json"), JSON.stringify({ overrides }));
  // A user gets the newest dependencies, not the lock file's. None may need a newer Node.
  const flags = ["--engine-strict", "--ignore-scripts", "--no-audit", "--prefer-offline"];
  run(folder, "npm", "install", ...flags, tarball);
  if (existsSync(join(root, ADDON))) cpSync(join(root, ADDON), join(folder, ADDON));
}

function checkExports() {
  const installed = join(folder, "node_modules/reknock");

  for (const [path, { types }] of Object.entries(manifestOf(installed).exports)) {
    run(folder, process.execPath, "--input-type=module", "-e", `import "reknock${path.slice(1)}"`);
    assert(existsSync(join(installed, types)), `The tarball lacks ${types}.`);
  }
}

async function checkServing() {
  const receiver = createServer().listen(0, "127.0.0.1").unref();
  const flags = ["--port", "0", "--allow-network", "127.0.0.1", "--min-free-disk", "0B"];
  const gateway = spawn(join(folder, "node_modules/.bin/reknock"), ["serve", ...flags], {
    cwd: folder,
    env: { PATH: process.env.PATH, REKNOCK_API_KEY: KEY },
    timeout: 60_000,
    killSignal: "SIGKILL",
  });
  const exited = once(gateway, "exit");

  try {
    const url = await readyAt(gateway);
    await checkDashboard(url);
    const arrival = once(receiver, "request", { signal: AbortSignal.timeout(60_000) });
    const destination = { url: `http://127.0.0.1:${receiver.address().port}/` };
    await post(`${url}/v1/destinations`, JSON.stringify(destination));
    await post(`${url}/v1/events?type=smoke.tested`, PAYLOAD);

    const [request, response] = await arrival;
    assert.equal(await text(request), PAYLOAD);
    response.end();
  } finally {
    gateway.kill("SIGTERM");
  }
  assert.deepEqual(await exited, [0, null]);
}

async function checkDashboard(url) {
  const page = await (await fetch(url)).text();
  const [script] = /assets\/[\w-]+\.js/.exec(page) ?? [];
  assert(
    script && (await fetch(`${url}/${script}`, { method: "HEAD" })).ok,
    "The tarball lacks the dashboard.",
  );
}

async function readyAt(gateway) {
  for await (const line of createInterface(gateway.stderr)) {
    if (line.includes("Reknock is ready")) return JSON.parse(line).url;
    console.error(line);
  }
  throw new Error("The gateway ended before it was ready.");
}

async function post(url, body) {
  const headers = { authorization: `Bearer ${KEY}`, "content-type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body });
  assert(response.ok, await response.text());
}
