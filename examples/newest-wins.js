// Keeps each order's newest state, in whatever order the events arrive.
// WEBHOOK_SECRET=whsec_… node examples/newest-wins.js
import { createServer } from "node:http";
import Database from "better-sqlite3";
import { createReceiver, RejectedError, sqliteStore } from "reknock/receiver";

const database = new Database(process.env.DATABASE ?? "orders.db");
database.pragma("journal_mode = wal");
// Sync every commit to disk, or a power cut can undo an event that was already acknowledged.
database.pragma("synchronous = full");
database.exec(`
  create table if not exists orders (
    id text primary key,
    status text not null,
    version integer not null
  )`);

// The producer sets the version in the payload. Do not order by `webhook-timestamp`: that is the
// time of the attempt, so a late retry of an old event has the newest timestamp.
const saveIfNewer = database.prepare(`
  insert into orders (id, status, version) values (:id, :status, :version)
  on conflict (id) do update set status = excluded.status, version = excluded.version
  where excluded.version > orders.version`);

const receiver = createReceiver({
  secret: process.env.WEBHOOK_SECRET,
  store: sqliteStore(database),
  handle(event, transaction) {
    const { id, status, version } = event.json();
    if (!Number.isInteger(version)) throw new RejectedError("An order needs a version.");

    // An outdated event changes nothing. Acknowledge it anyway, since a retry would not help.
    transaction.add(() => saveIfNewer.run({ id, status, version }));
  },
});

const server = createServer(receiver.node).listen(process.env.PORT ?? 3000, "127.0.0.1", () => {
  console.log(`Listening at http://127.0.0.1:${server.address().port}/webhooks`);
});
