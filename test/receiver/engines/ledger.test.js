import { expect, test } from "vitest";
import { eventually } from "../../support/client.js";
import { engine, newDatabase } from "../../support/databases.js";
import { startProcess } from "../../support/gateway.js";
import { seededRandom } from "../../support/random.js";
import { startScript } from "../support/consumer.js";
import { newLedger } from "../support/new-ledger.js";
import { SECRET } from "../support/sender.js";
import { supervise } from "../support/supervisor.js";
import { startUnreliableNetwork } from "../support/unreliable-network.js";

// docs/consumers.md has the command for the full run of 10,000.
const EVENTS = Number(process.env.LEDGER_EVENTS ?? 1000);
const SEED = process.env.LEDGER_SEED ?? "1";
const TIMEOUT_MS = 600_000;

const ACCOUNTS = 50;
const BATCH = 100;

// A restart takes longer than many events do, so a short run has fewer kills.
const GATEWAY_KILLS = Math.ceil(EVENTS / 4000);
const CONSUMER_KILLS = Math.ceil(EVENTS / 2500);
const CONSUMER_CRASHES = Array(Math.ceil(EVENTS / 5000))
  .fill(["die-midway", "die-after-commit"])
  .flat();

const SETTINGS = {
  secret: SECRET,
  // Short, because a killed gateway's requests are sent again only when their leases end.
  timeout: "2s",
  retry: { base: "20ms", cap: "500ms", maxAttempts: 10_000 },
  breaker: false,
  limits: { concurrency: 256 },
};

function randomPayments(random) {
  return Array.from({ length: EVENTS }, (_, number) => ({
    number,
    account: Math.floor(random() * ACCOUNTS),
    cents: 1 + Math.floor(random() * 10_000),
  }));
}

function balancesOf(payments) {
  const totals = new Map();
  for (const { account, cents } of payments)
    totals.set(account, (totals.get(account) ?? 0) + cents);
  return [...totals].sort(([a], [b]) => a - b).map(([account, cents]) => ({ account, cents }));
}

/** Picks one event number from each of `count` equal parts of the first 90% of the run. */
function pickEventNumbers(count, random) {
  const stretch = (EVENTS * 0.9) / count;
  return Array.from({ length: count }, (_, index) => Math.floor((index + random()) * stretch));
}

/** A producer that repeats each batch, under the same keys, until it is acknowledged. */
async function submit(payments, gateway) {
  for (let from = 0; from < payments.length; from += BATCH) {
    const events = payments.slice(from, from + BATCH).map((payment) => ({
      type: "payment.made",
      body: JSON.stringify(payment),
      idempotencyKey: `payment-${payment.number}`,
    }));
    await eventually(async () => {
      const { post } = await gateway.running;
      return post("/v1/events/batch", { events }).catch(() => null);
    }, TIMEOUT_MS);
  }
}

async function killAtEvents(processes, eventCounts, network) {
  for (const [index, eventCount] of eventCounts.entries()) {
    await network.waitForEvents(eventCount);
    await processes[index % processes.length].kill();
  }
}

async function drain(gateway) {
  const { get } = await gateway.running;
  const isEmpty = async (status) => !(await get(`/v1/deliveries?status=${status}&limit=1`)).data[0];
  await expect.poll(() => isEmpty("pending"), { timeout: TIMEOUT_MS, interval: 250 }).toBe(true);
  expect(await isEmpty("dead")).toBe(true);
}

test(
  `the ledger is exact after ${EVENTS} events with lost answers, duplicates and SIGKILLs`,
  async ({ annotate }) => {
    const random = seededRandom(SEED);
    const payments = randomPayments(random);
    const [ledger, database] = [await newLedger(), await newDatabase()];

    const env = { DATABASE: ledger.database };
    const startConsumer = () => startScript("test/receiver/support/ledger-process.js", env);
    const consumers = [1, 2].map(() => supervise(startConsumer));
    const gateway = supervise(() => startProcess({ database }));

    const crashAt = pickEventNumbers(CONSUMER_CRASHES.length, random);
    const plannedFaults = new Map(
      crashAt.map((number, index) => [number, CONSUMER_CRASHES[index]]),
    );
    const network = await startUnreliableNetwork({ consumers, seed: SEED, plannedFaults });
    await (await gateway.running).addDestination(network, SETTINGS);

    await Promise.all([
      submit(payments, gateway),
      killAtEvents([gateway], pickEventNumbers(GATEWAY_KILLS, random), network),
      killAtEvents(consumers, pickEventNumbers(CONSUMER_KILLS, random), network),
    ]);
    await drain(gateway);
    await Promise.all(consumers.map(({ running }) => running));

    expect(await ledger.rows("select number, cents from entries order by number")).toEqual(
      payments.map(({ number, cents }) => ({ number, cents })),
    );
    expect(await ledger.rows("select * from balances order by account")).toEqual(
      balancesOf(payments),
    );

    // Check that the faults were injected, and that no process exited for another reason.
    const consumerDeaths = consumers.flatMap(({ exits }) => exits);
    expect(gateway.exits).toEqual(Array(GATEWAY_KILLS).fill("SIGKILL"));
    expect(new Set(consumerDeaths)).toEqual(new Set(["SIGKILL"]));
    for (const what of ["lose-acknowledgement", "duplicate", "200 Handled before."]) {
      expect(network.counts[what], what).toBeGreaterThan(0);
    }
    const summary = { engine, consumerDeaths: consumerDeaths.length, ...network.counts };
    await annotate(JSON.stringify(summary, null, 2));
  },
  TIMEOUT_MS,
);
