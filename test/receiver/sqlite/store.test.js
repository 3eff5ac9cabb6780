import { expect, test } from "vitest";
import { RejectedError } from "../../../src/receiver/index.ts";
import { newConsumer } from "../support/consumer.js";
import { newLedger, payment } from "../support/new-ledger.js";
import { HANDLED } from "../support/sender.js";

test.each([
  ["an async function", async () => {}],
  ["a function that returns a promise", () => Promise.reject(new Error("unheard"))],
])("refuses %s as a write, and commits nothing", async (_, write) => {
  const ledger = await newLedger();
  const { send, errors } = newConsumer({
    store: ledger.store(),
    async handle(event, transaction) {
      await ledger.recordPayment(transaction, event.json());
      transaction.add(write);
    },
  });

  expect((await send(payment(1))).status).toBe(500);
  expect(errors[0].message).toContain("synchronous");
  expect(await ledger.numbers()).toEqual([]);
});

test("a write sees the ones before it, and can still reject the event", async () => {
  const ledger = await newLedger();
  const count = ledger.connection.prepare("select count(*) from entries").pluck();
  const { send } = newConsumer({
    store: ledger.store(),
    handle: (event, transaction) =>
      ledger.recordPayment(transaction, event.json(), () => {
        throw new RejectedError(`Saw ${count.get()}`);
      }),
  });

  expect(await send(payment(1))).toMatchObject({ status: 422, text: "Saw 1" });
  expect(await ledger.numbers()).toEqual([]);
});

test("refuses a write that comes after the handler has returned", async () => {
  const kept = [];
  const store = (await newLedger()).store();
  await newConsumer({ store, handle: (_, transaction) => kept.push(transaction) }).send();

  expect(() => kept[0].add(() => {})).toThrow("after the handler had returned");
});

test("acknowledges nothing inside a transaction that the application left open", async () => {
  const ledger = await newLedger();
  const { send, errors } = newConsumer({ store: ledger.store() });

  await ledger.execute("begin");
  expect((await send()).status).toBe(500);
  await ledger.execute("rollback");

  expect(errors[0].message).toContain("inside a transaction");
  expect(await send()).toEqual(HANDLED);
});
