import { onTestFinished } from "vitest";
import { startRuntime } from "../../src/gateway/gateway.ts";
import { configure } from "../../src/gateway/options.ts";
import { buildServer } from "../../src/http/server.ts";
import { parseDuration } from "../../src/model/duration.ts";
import { systemResolve } from "../../src/outbound/dns.ts";
import { clientOf, KEY } from "./client.js";
import { newGatewayDatabase } from "./databases.js";
import { launch, readyAt } from "./program.js";
import { hangUp } from "./receiver.js";
import "./reused-threads.js";

/** Retries that are over in milliseconds. */
export const QUICK = { base: "5ms", cap: "20ms" };

/** Retries that do not come round unless the test moves the clock. */
export const SLOW = { base: "10m", jitter: "none" };

/** A clock that runs in real time from `startAt`, and that a test can move. */
export function testClock(startAt = Date.now()) {
  let aheadMs = startAt - Date.now();
  const clock = () => Date.now() + aheadMs;
  clock.advance = (duration) => {
    aheadMs += parseDuration(duration);
  };
  clock.rewind = (duration) => {
    aheadMs -= parseDuration(duration);
  };
  return clock;
}

/** Knows only localhost, so that no other name in a test's or an example's URL is ever looked up. */
async function resolveLocalhost(hostname) {
  if (hostname === "localhost") return systemResolve(hostname);
  throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: "ENOTFOUND" });
}

/** A whole gateway in this process, behind its real HTTP server. */
export async function startGateway({ clock = testClock(), resolve, randomSeed, ...options } = {}) {
  const database = options.database ?? (await newGatewayDatabase());
  const logs = [];
  const log = (level) => (fields, message) => logs.push({ level, ...fields, message });
  const logger = { debug: log("debug"), info: log("info"), warn: log("warn"), error: log("error") };

  const all = { allowNetwork: ["127.0.0.1/32"], minFreeDisk: "0B", logger, ...options, database };
  const runtime = await startRuntime(configure(all), {
    clock,
    resolve: resolve ?? resolveLocalhost,
    randomSeed,
    pollIntervalMs: 50,
  });
  runtime.authenticator.addProcessKey(KEY);
  const server = await buildServer(runtime);
  const url = await server.listen({ port: 0, host: "127.0.0.1" });

  const stop = () => server.close().then(() => runtime.close());
  onTestFinished(() => {
    hangUp();
    return stop();
  });
  return { ...clientOf(url), runtime, database, clock, logs, stop };
}

/** `reknock serve` as a process of its own. */
export async function startProcess({ database, flags = [], env, ...options } = {}) {
  const location = database ?? (await newGatewayDatabase());
  const program = launch(["serve", "--port", "0", "--database", location, ...flags], {
    ...options,
    env: {
      REKNOCK_API_KEY: KEY,
      REKNOCK_ALLOW_NETWORK: "127.0.0.1/32",
      REKNOCK_MIN_FREE_DISK: "0B",
      ...env,
    },
  });
  onTestFinished(() => program.stop());
  return { ...clientOf(await readyAt(program)), program, database: location };
}
