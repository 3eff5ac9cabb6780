import { expect, test, vi } from "vitest";
import { parseDuration } from "../../../src/model/duration.ts";
import { PRESETS } from "../../../src/model/presets.ts";
import { RejectedError, RetryAfterError } from "../../../src/receiver/index.ts";
import { configureStore } from "../../../src/receiver/stores/store.ts";
import { eventually } from "../../support/client.js";
import { newConsumer, newGate, startScript } from "../support/consumer.js";
import { connectToLedger, newLedger, payment } from "../support/new-ledger.js";
import { DUPLICATE, HANDLED, IN_PROGRESS, post } from "../support/sender.js";

/** A consumer that records each payment in the ledger, and then calls `after`. */
function ledgerConsumer(ledger, { after = () => {}, ...options } = {}) {
  return newConsumer({
    store: ledger.store(options),
    async handle(event, transaction) {
      await ledger.recordPayment(transaction, event.json());
      await after(event);
    },
  });
}

test("remembers an event across a restart", async () => {
  const ledger = await newLedger();

  expect(await ledgerConsumer(ledger).send(payment(1))).toEqual(HANDLED);
  expect(await ledgerConsumer(connectToLedger(ledger.database)).send(payment(1))).toEqual(
    DUPLICATE,
  );
  expect(await ledger.numbers()).toEqual([1]);
});

test.each([
  [new Error("broken"), 500],
  [new RetryAfterError(1), 500],
  [new RejectedError(), 422],
])("undoes the writes of a handler that throws %s", async (error, status) => {
  const ledger = await newLedger();
  const { send } = ledgerConsumer(ledger, { after: vi.fn().mockRejectedValueOnce(error) });

  expect((await send(payment(1))).status).toBe(status);
  expect(await ledger.numbers()).toEqual([]);
  expect(await send(payment(1))).toEqual(HANDLED);
  expect(await ledger.numbers()).toEqual([1]);
});

test.each([
  ["die-midway", [], HANDLED],
  ["die-after-commit", [1], DUPLICATE],
])("an effect happens once when the process is told to %s", async (fault, left, answer) => {
  const ledger = await newLedger();
  const crashing = await startScript("test/receiver/support/ledger-process.js", {
    DATABASE: ledger.database,
  });

  await expect(post(crashing.url, payment(1, { "x-fault": fault }))).rejects.toThrow();
  expect(await crashing.program.exited).toBe("SIGKILL");
  expect(await ledger.numbers()).toEqual(left);

  // PostgreSQL may take a moment to notice that the connection has gone.
  const { send } = ledgerConsumer(ledger);
  const retry = () => send(payment(1)).then((given) => given.status === 200 && given);
  expect(await eventually(retry)).toEqual(answer);
  expect(await ledger.numbers()).toEqual([1]);
});

test("a slow handler that fails neither delays nor undoes anyone else's writes", async () => {
  const ledger = await newLedger();
  const gate = newGate();
  const { send } = newConsumer({
    store: ledger.store(),
    async handle(event, transaction) {
      await ledger.recordPayment(transaction, { ...event.json(), account: event.json().number });
      if (event.id === "msg_1") throw await gate.pass();
    },
  });
  const slow = send(payment(1));
  await gate.reached;

  expect(await send(payment(1))).toMatchObject(IN_PROGRESS);
  expect(await send(payment(2))).toEqual(HANDLED);
  await ledger.execute("insert into entries values (3, 3)");
  gate.open(new Error("broken"));

  expect((await slow).status).toBe(500);
  expect(await ledger.numbers()).toEqual([2, 3]);
});

test("consumers that start together and race for every event apply each once", async () => {
  const ledger = await newLedger();
  const consumers = [1, 2, 3].map(() => ledgerConsumer(connectToLedger(ledger.database)));
  const numbers = Array.from({ length: 40 }, (_, index) => index);

  const answers = await Promise.all(
    numbers.flatMap((number) => consumers.map(({ send }) => send(payment(number)))),
  );

  expect(consumers.flatMap(({ errors }) => errors)).toEqual([]);
  expect(answers.filter(({ text }) => text === HANDLED.text)).toHaveLength(40);
  expect(await ledger.numbers()).toEqual(numbers);
});

test("each scope handles the same event for itself", async () => {
  const ledger = await newLedger();

  expect(await ledgerConsumer(ledger, { scope: "billing" }).send(payment(1))).toEqual(HANDLED);
  expect(await ledgerConsumer(ledger, { scope: "mail" }).send(payment(1))).toEqual(HANDLED);
  expect(await ledgerConsumer(ledger, { scope: "mail" }).send(payment(1))).toEqual(DUPLICATE);
});

test("records the longest id, whatever is in it", async () => {
  const { send } = ledgerConsumer(await newLedger());
  const message = { ...payment(1), id: "'; %s \\ $1".padEnd(1000, "x") };

  expect([await send(message), await send(message)]).toEqual([HANDLED, DUPLICATE]);
});

test("handles an id anew once its record has expired", async () => {
  const ledger = await newLedger();
  const { send } = ledgerConsumer(ledger, { retentionSeconds: 0.02 });
  await send(payment(1));

  await eventually(async () => (await send(payment(1))).text === HANDLED.text);

  expect(await ledger.numbers()).toEqual([1, 1]);
});

test("deletes expired records as events arrive, and no others", async () => {
  const ledger = await newLedger();
  await ledgerConsumer(ledger).send(payment(0));
  await ledgerConsumer(ledger, { retentionSeconds: 0.001 }).send(payment(1));
  const ids = async () =>
    (await ledger.rows("select id from reknock_received")).map(({ id }) => id);
  const { send } = ledgerConsumer(ledger);

  let next = 2;
  await eventually(async () => (await send(payment(next++))) && !(await ids()).includes("msg_1"));

  expect(await ids()).toHaveLength(next - 1);
});

test.each(Object.entries(PRESETS))("by default a record outlasts the %s preset", (_, preset) => {
  const { schedule, maxAge = PRESETS.default.maxAge, jitterRatio = 0 } = preset;
  const waitsMs = (schedule ?? [maxAge]).map(parseDuration);
  const longestMs = waitsMs.reduce((sum, ms) => sum + ms) * (1 + jitterRatio);

  expect(configureStore({}).retentionMs).toBeGreaterThan(2 * longestMs);
});
