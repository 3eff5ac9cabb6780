import { Pool } from "undici";
import { formatMs } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { startReceiver } from "../support/receiver.js";
import { percentile } from "../support/statistics.js";
import { sendSteadily, until } from "../support/traffic.js";
import { CONTENDERS, startReknock } from "./contenders.js";
import { ORDERS, postOne } from "./workload.js";

const PER_SECOND = 200;
/** Sent two at a time, as fast as they are taken. Until then the compiler uses a fifth of a core. */
const WARM_UP = 5000;
const SETTLING = PER_SECOND;
const MEASURED = 15 * PER_SECOND;

/**
 * Measures latency through Reknock and through a relay that stores nothing. The relay shows how
 * much of the latency is due to the machine.
 */
export async function latency(scope, engine) {
  const start = async (childScope, receiver) =>
    startReknock(childScope, await newDatabase(childScope, engine), receiver);
  const measureInNewScope = (starter) =>
    scope.within(120_000, (childScope) => measureLatency(childScope, starter));

  return {
    "Accept to arrival at 200/s: median, p99": await measureInNewScope(start),
    "The same through the relay": await measureInNewScope(CONTENDERS["Relay, no storage"]),
  };
}

/** Measures from just before an event is posted until its request arrives at the receiver. */
async function measureLatency(scope, start) {
  const receiver = await startReceiver(scope, () => ({ status: 200 }));
  const pool = new Pool((await start(scope, receiver)).url);
  const sentAt = [];

  function send() {
    const number = sentAt.push(performance.now()) - 1;
    const body = `[${number},${ORDERS[number % ORDERS.length]}]`;
    return postOne(pool, "/v1/events?type=invoice.paid&tenant=t0", body);
  }
  while (sentAt.length < WARM_UP) await Promise.all([send(), send()]);
  const isOver = (number) => number === SETTLING + MEASURED;
  await sendSteadily(scope, { perSecond: PER_SECOND, isOver }, send);
  await until(scope, () => receiver.arrivals.length >= sentAt.length);
  await pool.close();

  const delays = receiver.arrivals.flatMap(({ at, body }) => {
    const [number] = JSON.parse(body);
    return number < WARM_UP + SETTLING ? [] : [at - sentAt[number]];
  });
  return [0.5, 0.99].map((share) => formatMs(percentile(delays, share))).join(", ");
}
