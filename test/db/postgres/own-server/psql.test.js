import { execFile } from "node:child_process";
import { chmodSync, chownSync, copyFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { Connector } from "../../../../src/db/postgres/connector.ts";
import { Pool } from "../../../../src/db/postgres/pool.ts";
import { explainStartError } from "../../../../src/db/postgres/start-errors.ts";
import { SILENT } from "../../../../src/model/logger.ts";
import { makeCertificate } from "../../../support/certificate.js";
import { eventually } from "../../../support/client.js";
import { connectTo, temporaryFolder } from "../../../support/databases.js";
import { startGateway } from "../../../support/gateway.js";
import { findPostgres, startCluster } from "../../../support/postgres-cluster.js";

const SESSION = `
  select concat_ws(' ', current_user, current_database(), current_setting('work_mem'),
    case when client_addr is null then 'socket' else coalesce(version, 'plain') end) as session
  from pg_stat_ssl join pg_stat_activity using (pid) where pid = pg_backend_pid()`;

const ACCESS_RULES = `
  local     all all                   trust
  hostssl   all tls_only   127.0.0.1/32 trust
  hostnossl all plain_only 127.0.0.1/32 trust
  hostssl   all receiver   127.0.0.1/32 cert
  host      all scram      127.0.0.1/32 scram-sha-256
  host      all cleartext  127.0.0.1/32 password
  host      all postgres   127.0.0.1/32 trust`;

const PASSWORD = "a#b?c+d";

async function startServer() {
  const cluster = await startCluster({ fsync: "off", unix_socket_directories: "/tmp" });
  onTestFinished(() => cluster.destroy());
  const query = await connectTo(cluster.url);
  for (const user of ["tls_only", "plain_only", "receiver", "scram", "cleartext"]) {
    await query(`create user ${user} superuser password '${PASSWORD}'`);
  }

  function putFile(name, write) {
    const path = join(cluster.folder, "data", name);
    const { uid, gid } = statSync(cluster.folder);
    write(path);
    chownSync(path, uid, gid);
    chmodSync(path, 0o600);
  }

  async function turnOnTls(certificate, authority, rules = ACCESS_RULES) {
    putFile("server.crt", (path) => copyFileSync(certificate.file, path));
    putFile("server.key", (path) => copyFileSync(certificate.keyFile, path));
    putFile("clients.crt", (path) => copyFileSync(authority.file, path));
    putFile("pg_hba.conf", (path) => writeFileSync(path, rules));
    await query("alter system set ssl_ca_file = 'clients.crt'");
    await query("alter system set ssl = on");
    await query("select pg_reload_conf()");
    await eventually(async () => (await query("show ssl"))[0].ssl === "on");
  }

  const url = (parameters, login = "postgres") =>
    `postgres://${login}@127.0.0.1:${cluster.port}/postgres?${parameters}`;
  return { port: cluster.port, query, turnOnTls, url };
}

/** The session that a URL leads to, or the message with which it is refused. */
async function askOurs(url, environment = {}) {
  let pool;
  try {
    pool = new Pool(new Connector(url, SILENT, environment), 1);
    const { rows } = await pool.transact(async (connection) => {
      await connection.query("begin");
      return connection.query(SESSION);
    });
    return rows[0].session;
  } catch (error) {
    return explainStartError(error).message;
  } finally {
    await pool?.close();
  }
}

/** The session that a URL leads to, or null. */
function askPsql(url, environment = {}) {
  const env = { HOME: temporaryFolder(), ...environment };
  return promisify(execFile)(join(findPostgres(), "psql"), ["-XAtw", "-c", SESSION, url], {
    env,
  }).then(
    ({ stdout }) => stdout.trim(),
    () => null,
  );
}

async function expectSame(url, session, environment) {
  const theirs = await askPsql(url, environment);
  expect(theirs, url).toMatch(session);
  expect(await askOurs(url, environment), url).toBe(theirs);
}

async function expectBothRefuse(url, remedy, environment) {
  expect(await askPsql(url, environment), url).toBeNull();
  expect(await askOurs(url, environment), url).toMatch(remedy);
}

test("without TLS on the server, a URL means what it does to psql", async () => {
  const { url, port } = await startServer();

  for (const mode of ["", "sslmode=disable", "sslmode=allow", "sslmode=prefer"]) {
    await expectSame(url(mode), "plain");
  }
  await expectSame(url("user=scram&dbname=template1"), "scram template1");
  await expectSame(url("options=-c%20work_mem%3D7MB&connect_timeout=30"), "7MB");
  await expectSame(`postgresql://postgres@%2Ftmp:${port}?sslmode=require`, "socket");
  await expectSame(`postgres:///postgres?host=/tmp&port=${port}&user=postgres`, "socket");
  await expectSame("postgres://", "postgres postgres 4MB plain", {
    PGHOST: "127.0.0.1",
    PGPORT: String(port),
    PGUSER: "postgres",
  });
  await expectBothRefuse(url("sslmode=require"), "Turn on ssl in the server");
  await expectBothRefuse(url(""), "Turn on ssl in the server", { PGSSLMODE: "require" });
  await expectBothRefuse(url("", "nobody_at_all"), "does not exist. Check the user");

  // Where psql looks for a socket depends on how it was built.
  expect(await askOurs(`postgres://postgres@:${port}`)).toMatch("socket");
});

test("with a self-signed certificate, a URL means what it does to psql", async () => {
  const { url, turnOnTls } = await startServer();
  const [certificate, other] = [makeCertificate(), makeCertificate()];
  await turnOnTls(certificate, other);
  const trusted = `sslrootcert=${certificate.file}`;
  const otherName = "host=db.invalid&hostaddr=127.0.0.1";

  await expectSame(url(""), "TLS");
  await expectSame(url("", "plain_only"), "plain");
  await expectSame(url("sslmode=disable"), "plain");
  await expectSame(url("sslmode=allow"), "plain");
  await expectSame(url("sslmode=allow", "tls_only"), "TLS");
  await expectSame(url("sslmode=require"), "TLS");
  await expectSame(url("sslmode=require&ssl_max_protocol_version=TLSv1.2"), "TLSv1.2");
  await expectSame(url(`sslmode=verify-full&${trusted}`), "TLS");
  await expectSame(url(`sslmode=verify-ca&${trusted}&${otherName}`), "TLS");
  await expectBothRefuse(url(`sslmode=verify-full&${trusted}&${otherName}`), "Use a host that");
  await expectBothRefuse(url("sslmode=verify-full"), "not trusted");
  await expectBothRefuse(url("sslmode=verify-ca"), "not trusted");
  await expectBothRefuse(url(`sslmode=require&sslrootcert=${other.file}`), "not trusted");
  await expectBothRefuse(url("sslmode=verify-ca&sslrootcert=/no/such"), "cannot be read");
  await expectBothRefuse(url("sslmode=disable", "tls_only"), "pg_hba.conf");

  const home = { HOME: temporaryFolder() };
  mkdirSync(join(home.HOME, ".postgresql"));
  copyFileSync(certificate.file, join(home.HOME, ".postgresql", "root.crt"));
  await expectSame(url("sslmode=verify-full"), "TLS", home);

  // psql knows `system` from version 16 on.
  const system = { SSL_CERT_FILE: certificate.file };
  expect(await askOurs(url("sslrootcert=system"), system)).toMatch("TLS");
  expect(await askOurs(url("sslrootcert=system"))).toMatch("not trusted");
  expect(await askOurs(url("sslrootcert=system&sslmode=require"))).toMatch("needs sslmode=verify");

  // These are stricter than in psql.
  for (const parameters of ["ssl=true", `sslmode=prefer&sslrootcert=${other.file}`]) {
    expect(await askOurs(url(parameters))).toMatch("not trusted");
  }
});

test("passwords, channel binding and client certificates work as they do in psql", async () => {
  const { url, turnOnTls } = await startServer();
  const authority = makeCertificate();
  await turnOnTls(makeCertificate(authority), authority);
  const client = makeCertificate(authority);
  const binding = "channel_binding=require";

  await expectSame(url("", `scram:${PASSWORD}`), "scram");
  await expectSame(url(`password=${PASSWORD}`, "scram"), "scram");
  await expectSame(url("", "cleartext"), "cleartext", { PGPASSWORD: PASSWORD });
  await expectBothRefuse(url("", "scram:wrong"), "Check the user and the password");

  await expectSame(url(`sslmode=require&${binding}`, `scram:${PASSWORD}`), "TLS");
  await expectBothRefuse(url(`sslmode=disable&${binding}`, `scram:${PASSWORD}`), "needs TLS and");
  await expectBothRefuse(url(binding, `cleartext:${PASSWORD}`), "needs TLS and");
  await expectBothRefuse(url(binding), "needs TLS and");

  const files = `sslcert=${client.file}&sslkey=${client.keyFile}`;
  await expectSame(url(`sslmode=require&${files}`, "receiver"), "receiver");
  await expectBothRefuse(url("sslmode=require", "receiver"), "client certificate");
});

test("a running gateway follows a server that begins to insist on TLS", async () => {
  const { url, query, turnOnTls } = await startServer();
  const gateway = await startGateway({ database: url("") });
  const certificate = makeCertificate();

  await turnOnTls(certificate, certificate, "hostssl all all 127.0.0.1/32 trust");
  await query(
    "select pg_terminate_backend(pid, 30000) from pg_stat_activity where application_name = 'reknock'",
  );

  await eventually(
    async () => (await gateway.request("POST", "/v1/events?type=a", "{}")).status === 202,
  );
  expect(await askOurs(url("sslmode=disable"))).toMatch("pg_hba.conf");
});
