import { setTimeout as sleep } from "node:timers/promises";
import { atLeast, atMost, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { formatCount } from "../support/report.js";
import { sendBacklog, until } from "../support/traffic.js";

const KEYS = 100;
const EVENTS_PER_KEY = 20;
const FAILING_SHARE = 0.3;
const KILLS = 6;

/** With the default cap of an hour, the unluckiest of 2,000 deliveries would outlast the run. */
const RETRY = { cap: "4s" };

/** Event `n` belongs to key `n % KEYS`. Key 0 fails every time, until all the others are done. */
export async function ordering(scope, { engine, size }) {
  const database = await newDatabase(scope, engine);
  const api = await startGateway(scope, database, ["--role", "api"]);
  const startWorker = () => startGateway(scope, database, ["--role", "worker"]);
  const workers = await Promise.all([startWorker(), startWorker()]);

  const perKey = Math.ceil(EVENTS_PER_KEY * size);
  const tally = { done: Array(KEYS).fill(0), outOfOrder: 0, isKeyStuck: true };
  const receiver = await startReceiver(scope, ({ body }) => answer(tally, Number(body)));
  await api.addDestination(receiver, { retry: RETRY });
  await sendBacklog(api, KEYS * perKey, (number) => ({ orderingKey: `key-${number % KEYS}` }));

  for (let kill = 0; kill < KILLS; kill += 1) {
    await sleep(500 + 1000 * Math.random(), null, { signal: scope.signal });
    await workers.shift().program.stop("SIGKILL");
    workers.push(await startWorker());
  }

  const finishedKeys = () => tally.done.filter((count) => count === perKey).length;
  const patience = AbortSignal.timeout(120_000);
  await until(scope, () => finishedKeys() === KEYS - 1 || patience.aborted);
  const finishedWhileStuck = finishedKeys();

  tally.isKeyStuck = false;
  await until(scope, () => finishedKeys() === KEYS);
  return [
    withDetail(
      atMost("request out of order", 0, tally.outOfOrder),
      `of ${formatCount(receiver.arrivals.length)}, with ${KILLS} workers killed`,
    ),
    atLeast("Keys that finish while one is stuck", KEYS - 1, finishedWhileStuck),
  ];
}

function answer(tally, number) {
  const [key, place] = [number % KEYS, Math.floor(number / KEYS)];

  // The latest success may come again, if its worker was killed before recording it.
  const isInOrder = place === tally.done[key] || place === tally.done[key] - 1;
  if (!isInOrder) tally.outOfOrder += 1;

  const fails = (key === 0 && tally.isKeyStuck) || Math.random() < FAILING_SHARE;
  if (!fails) tally.done[key] = Math.max(tally.done[key], place + 1);
  return { status: fails ? 500 : 200, afterMs: 20 };
}
