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

/**
 * With the default backoff cap of an hour, the slowest of 2,000 deliveries would outlast the run.
 */
const RETRY = { cap: "4s" };

/**
 * Checks that events stay in order while workers are killed. Event `n` has key `n % KEYS`. Requests
 * for key 0 always fail until all the other keys are done.
 */
export async function ordering(scope, { engine, size }) {
  const database = await newDatabase(scope, engine);
  const api = await startGateway(scope, database, ["--role", "api"]);
  const startWorker = () => startGateway(scope, database, ["--role", "worker"]);
  const workers = await Promise.all([startWorker(), startWorker()]);

  const perKey = Math.ceil(EVENTS_PER_KEY * size);
  const progress = { done: Array(KEYS).fill(0), outOfOrder: 0, isKeyStuck: true };
  const receiver = await startReceiver(scope, ({ body }) => answer(progress, Number(body)));
  await api.addDestination(receiver, { retry: RETRY });
  await sendBacklog(api, KEYS * perKey, (number) => ({ orderingKey: `key-${number % KEYS}` }));

  for (let kill = 0; kill < KILLS; kill += 1) {
    await sleep(500 + 1000 * Math.random(), null, { signal: scope.signal });
    await workers.shift().program.stop("SIGKILL");
    workers.push(await startWorker());
  }

  const finishedKeys = () => progress.done.filter((count) => count === perKey).length;
  const deadline = AbortSignal.timeout(120_000);
  await until(scope, () => finishedKeys() === KEYS - 1 || deadline.aborted);
  const finishedWhileStuck = finishedKeys();

  progress.isKeyStuck = false;
  await until(scope, () => finishedKeys() === KEYS);
  return [
    withDetail(
      atMost("request out of order", 0, progress.outOfOrder),
      `of ${formatCount(receiver.arrivals.length)}, with ${KILLS} workers killed`,
    ),
    atLeast("Keys that finish while one is stuck", KEYS - 1, finishedWhileStuck),
  ];
}

function answer(progress, number) {
  const [key, position] = [number % KEYS, Math.floor(number / KEYS)];

  // The last accepted event may arrive again, if its worker was killed before recording the result.
  const isInOrder = position === progress.done[key] || position === progress.done[key] - 1;
  if (!isInOrder) progress.outOfOrder += 1;

  const fails = (key === 0 && progress.isKeyStuck) || Math.random() < FAILING_SHARE;
  if (!fails) progress.done[key] = Math.max(progress.done[key], position + 1);
  return { status: fails ? 500 : 200, afterMs: 20 };
}
