import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { newDatabase } from "../support/databases.js";
import { startReceiver } from "../support/receiver.js";

/** Describes what a host program shares with its libraries, before and while it uses all three. */
const PROGRAM = `
  import { getDefaultResultOrder } from "node:dns";
  import { EventEmitter } from "node:events";
  import { getDefaultAutoSelectFamilyAttemptTimeout } from "node:net";
  import { setTimeout as sleep } from "node:timers/promises";
  import pg from "pg";
  import { z } from "zod";

  const keysOf = (object) => Reflect.ownKeys(object).map(String).sort();
  const describeGlobals = () => ({
    names: keysOf(globalThis),
    builtIns: [Object, Array, String, BigInt, Date, Error, Promise, Symbol, Buffer].map(
      (type) => [keysOf(type), keysOf(type.prototype)],
    ),
    listeners: process.eventNames().map((name) => [String(name), process.listenerCount(name)]),
    environment: { ...process.env },
    stackTraces: [Error.stackTraceLimit, String(Error.prepareStackTrace)],
    network: [getDefaultResultOrder(), getDefaultAutoSelectFamilyAttemptTimeout()],
    maxListeners: EventEmitter.defaultMaxListeners,
    pg: [{ ...pg.defaults }, typeof pg.types.getTypeParser(pg.types.builtins.INT8)("1")],
    zod: [keysOf(z.config()), z.string().safeParse(1).error.message],
  });

  const [database, url] = process.argv.slice(1);
  z.config(z.locales.fr());
  // Zod finishes its own set-up with the first schema.
  z.object({});
  const before = describeGlobals();

  const { createGateway } = await import("reknock");
  await import("reknock/client");
  await import("reknock/receiver");
  const gateway = await createGateway({ database, allowNetwork: ["127.0.0.1"], minFreeDisk: "0B" });
  await gateway.destinations.create({ url });
  await gateway.events.send({ type: "thing.happened", body: "{}" });
  while ((await gateway.deliveries.list({ status: "pending" })).data.length > 0) await sleep(10);

  const after = describeGlobals();
  const { status } = await fetch(url, { method: "POST", headers: { "content-length": "2" }, body: "{}" });
  await gateway.close();
  console.log(JSON.stringify({ before, after, status }));
`;

test("a host program's globals, and its fetch, are left as they were", async () => {
  const receiver = await startReceiver();

  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "--eval", PROGRAM, await newDatabase(), receiver.url],
    { cwd: new URL("../..", import.meta.url), timeout: 50_000 },
  );

  const { before, after, status } = JSON.parse(stdout);
  expect(after).toEqual(before);
  expect(status).toBe(200);
});
