import { statSync } from "node:fs";
import { createRequire } from "node:module";
import pg from "pg";
import { newDatabase } from "../support/database.js";
import { formatCount } from "../support/report.js";
import { startReknock } from "./contenders.js";
import { orderPayloads } from "./orders.js";
import { measureRate, startCountingReceiver } from "./workload.js";

/** GitHub's published examples of its webhooks that are from 8 to 12 KB long. */
function githubPayloads() {
  const kinds = createRequire(import.meta.url)("@octokit/webhooks-examples");
  return kinds
    .flatMap(({ examples }) => examples.map((example) => Buffer.from(JSON.stringify(example))))
    .filter(({ length }) => length >= 8192 && length <= 12_288);
}

/** Each event has one delivery and one attempt. Indexes count, and the write-ahead log does not. */
export async function diskForEachEvent(scope, engine) {
  const cases = [
    ["a 1 KB order", orderPayloads(1024), 40_000],
    ["a 10 KB order", orderPayloads(10_240), 10_000],
    ["a 10 KB webhook of GitHub's", githubPayloads(), 10_000],
  ];

  const figures = {};
  for (const [name, payloads, count] of cases) {
    await scope.within(300_000, async (childScope) => {
      const database = await newDatabase(childScope, engine);
      const receiver = await startCountingReceiver(childScope);
      const gateway = await startReknock(childScope, database, receiver);
      await measureRate({ ...gateway, payloads }, count);
      await gateway.program.stop("SIGTERM");
      figures[`Disk for ${name}`] = `${formatCount((await sizeOf(database)) / count)} B`;
    });
  }
  return figures;
}

export async function sizeOf(database, table = "%") {
  if (!database.startsWith("postgres")) return statSync(database).size;

  const client = new pg.Client(database);
  await client.connect();
  const query = `select sum(pg_total_relation_size(relid)) as bytes
    from pg_stat_user_tables where relname like $1`;
  const { rows } = await client.query(query, [table]).finally(() => client.end());
  return Number(rows[0].bytes);
}
