// Adds each payment to its account exactly once, despite duplicate requests and crashes.
// WEBHOOK_SECRET=whsec_… DATABASE=postgres://… node examples/balances.js
import { createServer } from "node:http";
import pg from "pg";
import { createReceiver, postgresStore } from "reknock/receiver";

const pool = new pg.Pool({ connectionString: process.env.DATABASE });
pool.on("error", (error) => console.error("An idle connection was lost:", error.message));
await pool.query(`
  create table if not exists balances (account text primary key, cents bigint not null)`);

const receiver = createReceiver({
  secret: process.env.WEBHOOK_SECRET,
  store: postgresStore(pool),
  async handle(event, transaction) {
    const { account, cents } = event.json();
    await transaction.query(
      `insert into balances (account, cents) values ($1, $2)
       on conflict (account) do update set cents = balances.cents + excluded.cents`,
      [account, cents],
    );
  },
});

const server = createServer(receiver.node).listen(process.env.PORT ?? 3000, "127.0.0.1", () => {
  console.log(`Listening at http://127.0.0.1:${server.address().port}/webhooks`);
});
