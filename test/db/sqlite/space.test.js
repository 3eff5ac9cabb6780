import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { eventually } from "../../support/client.js";
import { connectTo, storedText } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { addLane } from "../../support/lanes.js";
import { run } from "../../support/program.js";

const MEGABYTE = 1024 * 1024;

const sendTwoMegabytes = (gateway) =>
  gateway.sendMany(20, () => ({
    body: `"${randomBytes(Math.round(MEGABYTE / 10)).toString("base64")}"`,
  }));

test("under steady load the file stays the size of what is retained", async () => {
  const gateway = await startGateway({ retention: "0ms" });
  await addLane(gateway, [200]);
  const query = await connectTo(gateway.database);
  const pragma = async (name) => (await query(`pragma reknock.${name}`))[0][name];

  for (let round = 0; round < 4; round += 1) {
    await sendTwoMegabytes(gateway);
    expect((await pragma("page_count")) * (await pragma("page_size"))).toBeLessThan(3 * MEGABYTE);
    await eventually(async () => (await gateway.get("/v1/events")).data.length === 0);
  }
});

test("a purge works below --min-free-disk, shrinks the file, and leaves no trace in it", async () => {
  const roomy = await startGateway();
  const { database } = roomy;
  await roomy.send("{}", { tenant: "staying" });
  await roomy.send('"a customer\'s address"');
  await roomy.send("{}", { tenant: "staying" });
  for (let round = 0; round < 3; round += 1) await sendTwoMegabytes(roomy);
  await roomy.stop();
  expect(statSync(database).size).toBeGreaterThan(6 * MEGABYTE);

  const full = await startGateway({ database, minFreeDisk: "1000TB" });
  const purged = await full.post("/v1/events/purge", { filter: { tenant: "default" } });

  expect(purged.events).toBe(61);
  expect(statSync(database).size + statSync(`${database}-wal`).size).toBeLessThan(MEGABYTE);
  await full.stop();
  expect((await storedText(database)).includes("a customer's address")).toBe(false);
});

test("setting an encryption key leaves no stray copy of a row in the file", async () => {
  const plain = await startGateway();
  const { database } = plain;
  await plain.stop();
  // Without `secure_delete`, this connection leaves behind what a move between pages can.
  const query = await connectTo(database);
  await query("insert into reknock.metadata values ('stray', $1)", ["a stray secret".repeat(50)]);
  await query("delete from reknock.metadata where name = 'stray'");
  await query("detach reknock");
  expect((await storedText(database)).includes("a stray secret")).toBe(true);

  await (await startGateway({ database, encryptionKey: "a passphrase for the tests" })).stop();

  expect((await storedText(database)).includes("a stray secret")).toBe(false);
});

test("a key made by command does not make the next start rewrite an encrypted file", async () => {
  const encryptionKey = "a passphrase for the tests";
  const first = await startGateway({ encryptionKey });
  const { database } = first;
  await first.stop();
  expect(await run(["keys", "create", "--name", "ci", "--database", database])).toMatchObject({
    code: 0,
  });
  const query = await connectTo(database);
  // A `vacuum` raises this number.
  const schemaVersion = () => query("pragma reknock.schema_version");
  const before = await schemaVersion();

  await (await startGateway({ database, encryptionKey })).stop();

  expect(await schemaVersion()).toEqual(before);
});
