import { randomUUID } from "node:crypto";
import pg from "pg";
import { Connector } from "../../src/db/postgres/connector.ts";
import { migrate } from "../../src/db/postgres/migrate.ts";
import { Pool } from "../../src/db/postgres/pool.ts";
import { SILENT } from "../../src/model/logger.ts";
import { startCluster } from "./postgres-cluster.js";

/** Vitest's global set-up for the tests on PostgreSQL. */
export default async function setUp(project) {
  const given = process.env.REKNOCK_TEST_DATABASE;
  // The tests that crash a server start their own.
  const cluster = given ? null : await startCluster({ fsync: "off", full_page_writes: "off" });
  const url = given || cluster.url;
  const template = `reknock_template_${randomUUID().replaceAll("-", "")}`;
  await query(url, `create database ${template}`);
  await migrateDatabase(Object.assign(new URL(url), { pathname: template }).href);

  project.provide("postgresUrl", url);
  project.provide("postgresCopyOptions", `template ${template} ${await fastestStrategy(url)}`);
  return () => (cluster ? cluster.destroy() : query(url, `drop database ${template}`));
}

async function migrateDatabase(url) {
  const pool = new Pool(new Connector(url, SILENT), 1);
  await pool
    .transact((connection) => migrate(connection, false, () => {}))
    .finally(() => pool.close());
}

/** From version 15, a copy goes through the write-ahead log unless it is told otherwise. */
async function fastestStrategy(url) {
  const { rows } = await query(url, "show server_version_num");
  return Number(rows[0].server_version_num) >= 150_000 ? "strategy file_copy" : "";
}

async function query(url, statement) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(statement).finally(() => client.end());
}
