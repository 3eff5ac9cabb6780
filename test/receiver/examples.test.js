import { join } from "node:path";
import { gzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { newSecret } from "../../src/signing/standard-webhooks.ts";
import { temporaryFolder } from "../support/databases.js";
import { startScript } from "./support/consumer.js";
import { DUPLICATE, HANDLED, post } from "./support/sender.js";

test.each(["express", "fastify", "hono"])("the %s example receives webhooks", async (name) => {
  const { url, program } = await startScript(`examples/${name}.js`);
  const message = { body: '{ "total":  42 }' };
  const gzip = { "content-type": "application/octet-stream", "content-encoding": "gzip" };

  expect(await post(url, message)).toEqual(HANDLED);
  expect(await post(url, message)).toEqual(DUPLICATE);
  expect(await post(url, { id: "large", body: `[${" ".repeat(2_000_000)}]` })).toEqual(HANDLED);
  expect((await post(url, { secret: newSecret() })).status).toBe(401);
  expect((await post(url, { id: "gzip", body: gzipSync("{}"), headers: gzip })).status).toBe(422);
  await program.printed(/Handled msg_1 { total: 42 }/);

  // The application's other routes still get parsed bodies.
  expect((await post(new URL("/echo", url), message)).text).toBe('{"total":42}');
  expect(program.stderr).toBe("");
});

test("an example stops at once when it has no secret", async () => {
  const starting = startScript("examples/hono.js", { WEBHOOK_SECRET: undefined });

  await expect(starting).rejects.toThrow("secret is missing");
});

test("the newest-wins example acknowledges a late event and ignores it", async () => {
  const path = join(temporaryFolder(), "orders.db");
  const { url } = await startScript("examples/newest-wins.js", { DATABASE: path });
  const send = (version, status) =>
    post(url, { id: status, body: JSON.stringify({ id: "order-7", status, version }) });

  expect(await send(1, "placed")).toEqual(HANDLED);
  expect(await send(3, "shipped")).toEqual(HANDLED);
  expect(await send(2, "paid")).toEqual(HANDLED);
  expect((await send(undefined, "lost")).status).toBe(422);

  const database = new Sqlite(path);
  onTestFinished(() => database.close());
  expect(database.prepare("select * from orders").all()).toEqual([
    { id: "order-7", status: "shipped", version: 3 },
  ]);
});
