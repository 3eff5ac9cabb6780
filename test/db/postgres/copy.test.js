import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { copyDatabase } from "../../../src/db/copy/copy-database.ts";
import { openForWriting } from "../../../src/db/sqlite/file.ts";
import { SILENT } from "../../../src/model/logger.ts";
import { clientOf, eventually } from "../../support/client.js";
import {
  connectTo,
  insertInOutbox,
  newDatabase,
  newGatewayDatabase,
  temporaryFolder,
} from "../../support/databases.js";
import { SLOW, startGateway, startProcess, testClock } from "../../support/gateway.js";
import { launch, refusalOf, run } from "../../support/program.js";
import { startReceiver } from "../../support/receiver.js";

const newFile = () => join(temporaryFolder(), "reknock.db");
const copyArgs = (file, url) => ["copy", "--from", file, "--to", url];
const copy = (file, url, onProgress = () => {}) => copyDatabase(file, url, SILENT, onProgress);

function fileWith(statements) {
  const file = newFile();
  openForWriting(file, false).exec(statements).close();
  return file;
}

async function tablesOf(url) {
  return (await connectTo(url))("select tablename from pg_tables where schemaname = 'reknock'");
}

test("a gateway on the copy has the same history, keys and secrets, and sends the backlog", async () => {
  const [file, url] = [newFile(), await newDatabase()];
  const encryptionKey = "a passphrase for the tests";
  const before = await startGateway({ database: file, encryptionKey });
  const receiver = await startReceiver([{ status: 500, body: "Zoë\0" }, 200]);
  const { id, secret } = await before.addDestination(receiver, { retry: SLOW });
  const { key } = await before.post("/v1/keys", { name: "reader", scope: "read" });
  const send = (gateway, body) => gateway.send(body, { orderingKey: "one" });
  const retrying = await before.attempted(await send(before, "1"));
  const large = JSON.stringify(Array.from({ length: 300_000 }, (_, index) => index));
  await send(before, large);
  const paths = ["/v1/events", "/v1/deliveries", "/v1/audit-log", `/v1/deliveries/${retrying.id}`];
  const responses = await Promise.all(paths.map(before.get));
  await before.stop();

  expect(await run(copyArgs(file, ` ${url}\n`))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Copied \d+ rows, and checked/),
  });

  const after = await startGateway({ database: url, encryptionKey });
  expect(await Promise.all(paths.map(after.get))).toEqual(responses);
  expect(await clientOf(after.url, key).get("/v1/caller")).toMatchObject({ scope: "read" });
  await after.addDestination(receiver, { tenant: "new" });
  await send(after, "3");
  await after.post(`/v1/destinations/${id}/retry`);
  const arrivals = await receiver.received(4);
  expect(arrivals.map(({ text }) => text)).toEqual(["1", "1", large, "3"]);
  expect(new Webhook(secret).verify("1", arrivals[1].headers)).toBe(1);
});

test("a file that the released version wrote is upgraded in the copy, and left as it was", async () => {
  const read = (name) =>
    gunzipSync(readFileSync(new URL(`../../upgrade/fixtures/${name}.gz`, import.meta.url)));
  const { encryptionKey, writtenAt, responses } = JSON.parse(read("format-1.sqlite.json"));
  const [file, url] = [newFile(), await newDatabase()];
  writeFileSync(file, read("format-1.sqlite.db"));

  await copy(file, url);

  expect(readFileSync(file).equals(read("format-1.sqlite.db"))).toBe(true);
  const clock = testClock(writtenAt);
  const gateway = await startGateway({ database: url, role: "api", encryptionKey, clock });
  for (const [path, response] of Object.entries(responses)) {
    expect(await gateway.get(path), path).toMatchObject(response);
  }
});

/** Three awkward values for each of SQLite's types. A new type fails the test until it is here. */
const SAMPLES = {
  text: ["NULL", "", `{"a\\b", 'Zoë 🙂'}\r\n`],
  integer: [1, 2, 2 ** 31 - 1],
  smallint: [0, 1, -1],
  bigint: [0, 1_900_000_000_000, Number.MAX_SAFE_INTEGER],
  "double precision": [0.1 + 0.2, 5, 1e-300],
  blob: [Buffer.alloc(0), Buffer.from([0, 255, 92]), Buffer.alloc(300_000, 7)],
};

/** Fills every table that the migrations make, and returns the rows by table. */
function fillEveryTable(file) {
  const database = openForWriting(file, false);
  const query = "select name from sqlite_schema where type = 'table' and name not like 'sqlite%'";

  const tables = database.prepare(query).pluck().all();
  const filled = tables.map((table) => {
    const columns = database.pragma(`table_info(${table})`);
    const rows = [0, 1, 2].map((index) =>
      Object.fromEntries(
        columns.map(({ name, type, notnull, pk }) => [
          name,
          index === 0 && !notnull && !pk ? null : SAMPLES[type.toLowerCase()][index],
        ]),
      ),
    );
    const values = columns.map(({ name }) => `@${name}`);
    const insert = database.prepare(`insert into ${table} values (${values})`);
    for (const row of rows) insert.run(row);
    return [table, rows];
  });
  database.close();
  return Object.fromEntries(filled);
}

test("every column of every table arrives, with the indexes of a new database", async () => {
  const [file, url] = [newFile(), await newDatabase()];
  const tables = fillEveryTable(file);
  new Sqlite(file).exec("delete from outbox where id > 2; create table orders (id)").close();
  tables.outbox.pop();
  const progress = [];

  const { rows, skippedTables } = await copy(file, url, (step) => progress.push({ ...step }));

  expect(skippedTables).toEqual(["orders"]);
  expect(progress.at(-1)).toMatchObject({ copiedRows: rows, totalRows: rows });
  const query = await connectTo(url);
  const spell = (list) => list.map((row) => Object.values(row).map(spellValue).join("|")).sort();
  for (const [table, expected] of Object.entries(tables)) {
    expect(spell(await query(`select * from reknock.${table}`)), table).toEqual(spell(expected));
  }

  await insertInOutbox(query, {});
  expect(await query("select max(id)::text from reknock.outbox")).toEqual([{ max: `${2 ** 31}` }]);
  const indexes = "select indexdef from pg_indexes where schemaname = 'reknock' order by 1";
  expect(await query(indexes)).toEqual(
    await (await connectTo(await newGatewayDatabase()))(indexes),
  );
});

function spellValue(value) {
  return Buffer.isBuffer(value) ? value.toString("hex") : String(value);
}

test("a running source, a used target and mistaken flags are refused, with no password", async () => {
  const [running, stopped, url] = [newFile(), fileWith(""), await newDatabase()];
  await startProcess({ database: running, flags: ["--role", "api"] });
  const withPassword = "postgres://user:hunter22@127.0.0.1/app";

  const refusals = await Promise.all([
    refusalOf(copyArgs(running, url)),
    refusalOf(copyArgs(stopped, await newGatewayDatabase())),
    refusalOf(copyArgs(withPassword, stopped)),
    refusalOf(copyArgs(`${stopped}x`, url)),
  ]);

  expect(refusals).toEqual([
    expect.stringContaining("Stop the gateway"),
    expect.stringContaining("the target is not empty"),
    expect.stringContaining("Swap them"),
    expect.stringContaining("there is no such file. Check --from."),
  ]);
  expect(refusals.join()).not.toContain("hunter22");
  expect(await tablesOf(url)).toEqual([]);
});

test("a file that cannot be copied whole is refused with the cause, and nothing is kept", async () => {
  const url = await newDatabase();
  const causes = {
    "pragma user_version = 9999": "a newer version",
    "alter table events add column mine text": '"events.mine"',
    "insert into outbox (type, payload) values ('a', x'ff')": "outbox row with the id 1",
    "insert into ordering_groups (id, last_position) values ('a', 'b')": "Copying ordering_groups",
  };

  for (const [statement, cause] of Object.entries(causes)) {
    await expect(copy(fileWith(statement), url)).rejects.toThrow(cause);
  }
  expect(await tablesOf(url)).toEqual([]);
});

/** Makes the target run `body` for each row that the copy inserts into `metadata`. */
function onMetadataInsert(query, body) {
  return query(`
    create function on_row() returns trigger language plpgsql as $$ begin ${body}; return new; end $$;
    create function on_table() returns event_trigger language plpgsql as $$ begin
      if to_regclass('reknock.metadata') is not null then
        create or replace trigger on_row before insert on reknock.metadata
          for each row execute function public.on_row();
      end if;
    end $$;
    create event trigger on_table on ddl_command_end when tag in ('CREATE TABLE')
      execute function on_table()`);
}

test("a copy that is killed or stored wrongly leaves the target empty, and can be run again", async () => {
  const [file, url] = [fileWith("insert into metadata values ('a', 'b')"), await newDatabase()];
  const query = await connectTo(url);
  await onMetadataInsert(query, "perform pg_advisory_xact_lock(1); new.value = 'c'");

  await query("select pg_advisory_lock(1)");
  const program = launch(copyArgs(file, url));
  const waiting = "select from pg_stat_activity where datname = current_database() and wait_event";
  await eventually(async () => (await query(`${waiting} = 'advisory'`)).length > 0);
  await program.stop("SIGKILL");
  await query("select pg_advisory_unlock(1)");

  await expect(copy(file, url)).rejects.toThrow('"metadata" differs after copying');
  expect(await tablesOf(url)).toEqual([]);

  await query("drop event trigger on_table");
  expect(await copy(file, url)).toMatchObject({ rows: 1 });
});
