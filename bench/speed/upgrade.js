import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { buildReleased } from "../../test/upgrade/released.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { residentMegabytes } from "../support/memory.js";
import { formatCount } from "../support/report.js";
import { ORDERS, startCountingReceiver } from "./workload.js";

const DELIVERIES = 1_000_000;

/** Each table's columns that hold an id. */
const ID_COLUMNS = { events: ["id"], deliveries: ["id", "event_id"], attempts: ["delivery_id"] };

/** The release writes one delivery, whose rows are then copied a million times under new ids. */
export async function upgrade(scope, engine) {
  const folder = mkdtempSync(join(tmpdir(), "reknock-bench-"));
  scope.defer(() => rmSync(folder, { recursive: true, force: true }));
  const database = await newDatabase(scope, engine);

  const released = await startGateway(scope, database, [], [], buildReleased(folder));
  await released.addDestination(await startCountingReceiver(scope));
  await released.finished(await released.send(ORDERS[0]));
  await released.program.stop("SIGTERM");
  await (engine === "sqlite" ? copyOnSqlite(database) : copyOnPostgres(database));

  const startedAt = performance.now();
  const { program } = await startGateway(scope, database);
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  const megabytes = formatCount(residentMegabytes(program.child.pid));
  return { "Upgrade of 1M deliveries: until ready, peak memory": `${seconds} s, ${megabytes} MB` };
}

function copyStatement(table, columns) {
  const values = columns.map((name) =>
    ID_COLUMNS[table].includes(name) ? `substr(${name}, 1, 28) || (1000000 + copy_number)` : name,
  );
  return `
    with recursive numbers (copy_number) as (
      select 1 union all select copy_number + 1 from numbers where copy_number < ${DELIVERIES}
    ), original as materialized (select * from ${table})
    insert into ${table} (${columns}) select ${values} from original, numbers`;
}

function copyOnSqlite(path) {
  const connection = new Sqlite(path);
  connection.pragma("journal_mode = delete");
  for (const table of Object.keys(ID_COLUMNS)) {
    const columns = connection.prepare(`select * from ${table}`).columns();
    const names = columns.map(({ name }) => name);
    connection.exec(copyStatement(table, names));
  }
  connection.pragma("journal_mode = wal");
  connection.close();
}

async function copyOnPostgres(url) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query("set search_path = reknock");
  for (const table of Object.keys(ID_COLUMNS)) {
    const { fields } = await client.query(`select * from ${table}`);
    const names = fields.map(({ name }) => name);
    await client.query(copyStatement(table, names));
  }
  await client.query("vacuum analyze");
  await client.end();
}
