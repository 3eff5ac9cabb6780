// Compiled by a test, and never run.
import { createServer } from "node:http";
import Sqlite from "better-sqlite3";
import { Hono } from "hono";
import pg from "pg";
import {
  createReceiver,
  memoryStore,
  postgresStore,
  sign,
  sqliteStore,
  verify,
} from "reknock/receiver";

const secret = process.env.WEBHOOK_SECRET;

createReceiver({
  secret,
  store: postgresStore(new pg.Pool()),
  handle: (_event, transaction) => transaction satisfies pg.PoolClient,
});

createReceiver({
  secret,
  store: sqliteStore(new Sqlite()),
  handle: (event, transaction) => transaction.add(() => event.json()),
});

// @ts-expect-error One connection cannot hold a transaction for each request.
postgresStore(new pg.Client());

const receiver = createReceiver({ secret: [secret], store: memoryStore(), handle() {} });
createServer(receiver.node);
new Hono().post("/", (context) => receiver.fetch(context.req.raw));

createServer(({ headers }) => verify({ secret, headers, body: Buffer.alloc(0) }).json());
verify({ secret, headers: new Headers(sign({ secret, id: "msg_1", body: "" })), body: "" });
