import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { createGateway } from "../../src/index.ts";
import { clientOf } from "../support/client.js";
import { connectTo, engine, newGatewayDatabase } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { hangUp, startReceiver } from "../support/receiver.js";
import { SECRET, signedByGitHub } from "../support/sources.js";

async function embed(options) {
  const database = options?.database ?? (await newGatewayDatabase());
  const defaults = { database, allowNetwork: ["127.0.0.1/32"], minFreeDisk: "0B" };
  const gateway = await createGateway({ ...defaults, ...options });
  onTestFinished(() => {
    hangUp();
    return gateway.close();
  });
  return { ...gateway, database };
}

test("a program receives from a provider through its own server", async () => {
  const gateway = await embed({ maxPayload: "1KB" });
  const receiver = await startReceiver();
  const source = await gateway.sources.put("hub", {
    name: "Hub",
    provider: "github",
    secret: SECRET,
  });
  await gateway.destinations.create({ url: receiver.url, sources: [source.id] });
  const receive = (id, init) => gateway.receive(id, new Request("https://app.test/in", init));
  const post = async (body, secret) =>
    receive("hub", { method: "POST", body, headers: await signedByGitHub(body, secret) });

  const accepted = await post('{"zen": 1.0}');
  const others = [
    await post("{}", "another secret"),
    await post(`"${"a".repeat(2000)}"`),
    await receive("hub", { method: "HEAD" }),
    await receive("nobody", { method: "POST" }),
    await receive("hub", { method: "PUT", body: "{}" }),
  ];

  const { id } = await accepted.json();
  expect(await receiver.received()).toMatchObject([
    { text: '{"zen": 1.0}', headers: { "webhook-id": id } },
  ]);
  expect(others.map(({ status }) => status)).toEqual([401, 413, 200, 404, 404]);
  expect((await others[0].json()).detail).toMatch(/signature/i);
  expect((await gateway.events.list()).data).toHaveLength(1);
  await expect(gateway.portalLinks.create({ tenant: "acme" })).rejects.toThrow(/publicUrl/);
});

test("a program's portal link opens a server on the same database, until it is revoked", async () => {
  const { database, url } = await startGateway({ role: "api" });
  const gateway = await embed({ database, publicUrl: `${url}/` });

  const link = await gateway.portalLinks.create({ tenant: "acme" });

  expect(link.url).toBe(`${url}/#token=${link.token}`);
  expect((await clientOf(url, link.token).get("/v1/destinations")).data).toEqual([]);
  await gateway.portalLinks.revoke(link.id);
  expect((await gateway.portalLinks.list()).data).toEqual([]);
});

test.runIf(engine === "postgres")("an event commits and rolls back with its caller", async () => {
  const gateway = await embed();
  const receiver = await startReceiver();
  await gateway.destinations.create({ url: receiver.url, tenant: "acme" });
  const query = await connectTo(gateway.database);
  const send = (body, fields, client = { query }) =>
    gateway.outbox.send(client, { type: "invoice.paid", tenant: "acme", body, ...fields });

  await query("begin");
  await send('"rolled back"', { orderingKey: "a" });
  await query("rollback");

  await query("begin");
  await expect(send("{")).rejects.toThrow(/not valid JSON/);
  await expect(send("\0", { contentType: "text/plain" })).rejects.toThrow(/no NUL/);
  await expect(send("{}", { channels: ["a"] })).rejects.toThrow(/channels/);
  await expect(send("{}", {}, new pg.Pool())).rejects.toThrow(/not a pool/);
  await send(Buffer.from('{"é": 1.0}'), { orderingKey: "a" });
  await query("commit");

  expect(await receiver.received()).toMatchObject([{ text: '{"é": 1.0}' }]);
  expect((await gateway.events.list()).data).toMatchObject([{ orderingKey: "a" }]);
});

test.runIf(engine === "sqlite")("on SQLite, a send in a transaction says what to use", async () => {
  const { outbox } = await embed();

  await expect(outbox.send({}, { type: "a", body: "{}" })).rejects.toThrow(/Use events.send/);
});
