import { Pool } from "undici";
import { formatMs } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { PAYLOAD } from "../support/payload.js";
import { startReceiver } from "../support/receiver.js";
import { percentile } from "../support/statistics.js";
import { sendSteadily, until } from "../support/traffic.js";
import { postOne } from "./workload.js";

const PER_SECOND = 200;
const WARM_UP = 5 * PER_SECOND;
const MEASURED = 15 * PER_SECOND;

/** From just before an event is posted until its request has arrived. */
export async function latency(scope, engine) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const receiver = await startReceiver(scope, () => ({ status: 200 }));
  await gateway.addDestination(receiver);

  const pool = new Pool(gateway.url);
  const sentAt = [];
  const isOver = (number) => number === WARM_UP + MEASURED;
  await sendSteadily(scope, { perSecond: PER_SECOND, isOver }, (number) => {
    sentAt[number] = performance.now();
    return postOne(pool, "/v1/events?type=invoice.paid", `[${number},${PAYLOAD}]`);
  });
  await until(scope, () => receiver.arrivals.length >= sentAt.length);
  await pool.close();

  const delays = receiver.arrivals.flatMap(({ at, body }) => {
    const [number] = JSON.parse(body);
    return number < WARM_UP ? [] : [at - sentAt[number]];
  });
  const [median, p99] = [0.5, 0.99].map((share) => formatMs(percentile(delays, share)));
  return { "Accept to arrival at 200/s: median, p99": `${median}, ${p99}` };
}
