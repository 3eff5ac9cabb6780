import { randomUUID } from "node:crypto";
import { expect, inject, onTestFinished, test } from "vitest";
import { administer, connectTo, insertInOutbox } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { addLane } from "../../support/lanes.js";

/** `initdb` chooses this encoding on a machine that has no locale set. */
async function newSqlAsciiDatabase() {
  const name = `reknock_test_${randomUUID().replaceAll("-", "")}`;
  await administer(`create database ${name} template template0 encoding 'SQL_ASCII' locale 'C'`);
  onTestFinished(() => administer(`drop database ${name} with (force)`));
  return Object.assign(new URL(inject("postgresUrl")), { pathname: name }).href;
}

test("a large outbox row is sent whole from a database that counts bytes as characters", async () => {
  const gateway = await startGateway({ database: await newSqlAsciiDatabase() });
  const { receiver } = await addLane(gateway);
  const payload = `"${"é".repeat(600_000)}"`;

  await insertInOutbox(await connectTo(gateway.database), { payload });

  expect((await receiver.received())[0].text === payload).toBe(true);
});
