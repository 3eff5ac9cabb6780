import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, inject, onTestFinished } from "vitest";
import { startRuntime } from "../../../src/gateway/gateway.ts";
import { configure } from "../../../src/gateway/options.ts";
import { buildServer } from "../../../src/http/server.ts";
import { clientOf, eventually, KEY } from "../../support/client.js";
import { administer, engine } from "../../support/databases.js";
import { launch } from "../../support/program.js";
import { startReceiver } from "../../support/receiver.js";

/** An empty database on this run's engine, and the function that removes it. */
async function createDatabase() {
  if (engine === "sqlite") {
    const folder = mkdtempSync(join(tmpdir(), "reknock-test-"));
    return [join(folder, "reknock.db"), () => rmSync(folder, { recursive: true })];
  }

  const pathname = `reknock_shared_${randomUUID().replaceAll("-", "")}`;
  await administer(`create database ${pathname} ${inject("postgresCopyOptions")}`);
  const { href } = Object.assign(new URL(inject("postgresUrl")), { pathname });
  return [href, () => administer(`drop database ${pathname} with (force)`)];
}

/** One gateway for a whole test file. Each test uses its own tenant for isolation. */
export function sharedGateway(options = {}) {
  const gateway = { start, reknock, json, newTenant, withDeadLetters };
  let stop;

  beforeAll(async () => {
    const [database, removeDatabase] = await createDatabase();
    const runtime = await startRuntime(
      configure({ database, allowNetwork: ["127.0.0.1/32"], minFreeDisk: "0B", ...options }),
    );
    runtime.authenticator.addProcessKey(KEY);
    const server = await buildServer(runtime);
    Object.assign(gateway, clientOf(await server.listen({ port: 0, host: "127.0.0.1" })));
    gateway.database = database;

    stop = async () => {
      await server.close();
      await runtime.close();
      await removeDatabase();
    };
  });
  afterAll(() => stop());

  /** Launches the program. `line` is split at its spaces, unless it is a list already. */
  function start(line, { env, ...rest } = {}) {
    const program = launch(typeof line === "string" ? line.split(" ") : line, {
      ...rest,
      env: { REKNOCK_URL: gateway.url, REKNOCK_API_KEY: KEY, ...env },
    });
    onTestFinished(() => program.stop());
    return program;
  }

  async function reknock(line, { input, ...rest } = {}) {
    const program = start(line, rest);
    program.child.stdin.on("error", () => {}).end(input);
    const code = await program.exited;
    return { code, stdout: program.stdout, stderr: program.stderr };
  }

  async function json(line, settings) {
    const { code, stdout, stderr } = await reknock(`${line} --json`, settings);
    if (code !== 0) throw new Error(`"${line}" ended with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  async function newTenant(script, fields = {}) {
    const receiver = await startReceiver(script);
    const { id, tenant } = await gateway.addDestination(receiver, {
      tenant: randomUUID(),
      ...fields,
    });
    const inState = (status, count) =>
      eventually(async () => {
        const found = await gateway.deliveries({ tenant, status });
        return found.length === count && found;
      });
    return { tenant, receiver, id, inState };
  }

  async function withDeadLetters(count, script = [400], fields = {}) {
    const made = await newTenant(script, fields);
    await gateway.sendMany(count, () => ({ tenant: made.tenant }));
    return { ...made, deadLetters: await made.inState("dead", count) };
  }
  return gateway;
}
