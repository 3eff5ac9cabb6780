import { expect, onTestFinished, test, vi } from "vitest";
import { administer, connectTo, newDatabase } from "../../support/databases.js";
import { newConsumer, newGate, startScript } from "../support/consumer.js";
import { connectToLedger, newLedger, payment } from "../support/new-ledger.js";
import { DUPLICATE, HANDLED, IN_PROGRESS, post } from "../support/sender.js";

test("answers at once to a duplicate that another process is handling", async () => {
  const ledger = await newLedger();
  const gate = newGate();
  const other = newConsumer({ store: connectToLedger(ledger.database).store() });
  const first = newConsumer({ store: ledger.store(), handle: gate.pass }).send();
  await gate.reached;

  expect(await other.send()).toEqual({ ...IN_PROGRESS, retryAfter: "5" });
  gate.open();

  expect([await first, await other.send()]).toEqual([HANDLED, DUPLICATE]);
  expect(other.events).toEqual([]);
});

test("answers at once to a duplicate while the pool has no connection to spare", async () => {
  const ledger = await newLedger();
  const gate = newGate();
  const { send } = newConsumer({ store: ledger.store(), handle: gate.pass });
  const held = Array.from({ length: 12 }, (_, number) => send(payment(number)));
  await expect.poll(() => ledger.connection.waitingCount, { timeout: 45_000 }).toBe(4);

  expect(await send(payment(0))).toMatchObject(IN_PROGRESS);
  gate.open();
  expect(await Promise.all(held)).toEqual(Array(12).fill(HANDLED));
});

test("does not acknowledge a transaction that a swallowed error has doomed", async () => {
  const { send, errors } = newConsumer({
    store: (await newLedger()).store(),
    handle: vi.fn().mockImplementationOnce((_, client) => client.query("nonsense").catch(() => {})),
  });

  expect((await send()).status).toBe(500);
  expect(errors[0].message).toContain("savepoint");
  expect(await send()).toEqual(HANDLED);
});

test("survives losing the connection while a handler is busy elsewhere", async () => {
  const ledger = await newLedger();
  async function loseConnection(_, client) {
    const ended = new Promise((resolve) => client.once("end", resolve));
    await ledger.execute(`select pg_terminate_backend(${client.processID}, 30000)`);
    await ended;
  }
  const handle = vi.fn().mockImplementationOnce(loseConnection);
  const { send } = newConsumer({ store: ledger.store(), handle });

  expect((await send()).status).toBe(500);
  expect(await send()).toEqual(HANDLED);
});

test("a role that may not create tables works once the table is made for it", async () => {
  const role = `consumer_${crypto.randomUUID().replaceAll("-", "")}`;
  await administer(`create role ${role}`);
  onTestFinished(() => administer(`drop role ${role}`));
  const owner = await newLedger();
  await owner.execute("revoke create on schema public from public");
  const limited = connectToLedger(`${owner.database}?options=-c%20role=${role}`);
  const { send, errors } = newConsumer({ store: limited.store() });

  expect((await send()).status).toBe(500);
  expect(errors[0].message).toContain("permission denied");
  await newConsumer({ store: owner.store() }).send({ id: "first" });
  await owner.execute(`grant select, insert, update, delete on reknock_received to ${role}`);

  expect(await send()).toEqual(HANDLED);
});

test("the balances example counts a repeated payment once", async () => {
  const database = await newDatabase();
  const { url } = await startScript("examples/balances.js", { DATABASE: database });

  for (const number of [5, 7, 5]) await post(url, payment(number));

  const query = await connectTo(database);
  expect(await query("select * from balances")).toEqual([{ account: "1", cents: "12" }]);
});
