import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { connectTo, newDatabase } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { addLane } from "../../support/lanes.js";

const WITHOUT_PRIMARY_KEY = `
  select relname from pg_class
  where relnamespace = 'reknock'::regnamespace and relkind = 'r'
    and not exists (select from pg_index where indrelid = pg_class.oid and indisprimary)`;

function readFixture(extension) {
  const url = new URL(`../../upgrade/fixtures/format-1.postgres.${extension}.gz`, import.meta.url);
  return gunzipSync(readFileSync(url)).toString();
}

async function publish(database) {
  const query = await connectTo(database);
  await query("create publication everything for all tables");
  return query;
}

test("under a publication for all tables, a new database delivers, and every table has a key", async () => {
  const database = await newDatabase();
  const query = await publish(database);

  const gateway = await startGateway({ database });
  await addLane(gateway, [200]);

  expect((await gateway.finished(await gateway.send())).status).toBe("succeeded");
  expect(await gateway.get("/readyz")).toEqual({ status: "ok" });
  expect(await query(WITHOUT_PRIMARY_KEY)).toEqual([]);
});

test("under a publication for all tables, a released database is upgraded", async () => {
  const database = await newDatabase();
  await (await connectTo(database))(readFixture("sql"));
  const query = await publish(database);

  const { encryptionKey } = JSON.parse(readFixture("json"));
  const gateway = await startGateway({ database, encryptionKey, role: "api" });

  expect(await gateway.get("/readyz")).toEqual({ status: "ok" });
  expect(await query(WITHOUT_PRIMARY_KEY)).toEqual([]);
});
