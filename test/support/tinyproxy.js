import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { eventually } from "./client.js";
import { temporaryFolder } from "./databases.js";
import { freePort } from "./ports.js";

export const PROXY_PASSWORD = "pr0xy-pass";

/** A real proxy on loopback that asks for a password. It can be stopped, and started again. */
export async function startTinyproxy() {
  const port = await freePort();
  const config = join(temporaryFolder(), "tinyproxy.conf");
  const lines = [`Port ${port}`, "Listen 127.0.0.1", "LogLevel Info", "Timeout 60"];
  writeFileSync(config, `${[...lines, `BasicAuth gateway ${PROXY_PASSWORD}`].join("\n")}\n`);
  let [child, log] = [null, ""];

  async function start() {
    log = "";
    child = spawn("tinyproxy", ["-d", "-c", config]);
    child.stdout.on("data", (data) => {
      log += data;
    });
    await eventually(() => log.includes("Accepting connections"));
  }
  async function stop() {
    if (child.kill("SIGKILL")) await once(child, "exit");
  }

  await start();
  onTestFinished(stop);
  return {
    url: `http://gateway:${PROXY_PASSWORD}@127.0.0.1:${port}`,
    /** The host and port of each tunnel that it was asked for. */
    tunnels: () => [...log.matchAll(/: CONNECT (\S+) HTTP/g)].map(([, authority]) => authority),
    start,
    stop,
  };
}
