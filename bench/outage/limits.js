import { atMost } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { busiestSecond } from "../support/statistics.js";
import { sendBacklog, until } from "../support/traffic.js";

const EVENTS = 3000;

/**
 * Checks that three workers together obey one destination's limits. Responses are fast at first, to
 * reach the rate limit, and then slow, to reach the concurrency limit.
 */
export async function limits(scope, { engine, size }) {
  const database = await newDatabase(scope, engine);
  const gateway = await startGateway(scope, database);
  await Promise.all([startGateway(scope, database), startGateway(scope, database)]);

  const events = Math.ceil(EVENTS * size);
  const receiver = await startReceiver(scope, ({ body }) => ({
    status: 200,
    afterMs: Number(body) < events * (2 / 3) ? 5 : 80,
  }));
  await gateway.addDestination(receiver, { limits: { concurrency: 5, perSecond: 100 } });
  await sendBacklog(gateway, events);
  await until(scope, () => receiver.arrivals.length >= events);

  const times = receiver.arrivals.map(({ at }) => at);
  return [
    atMost("Requests at once", 5, receiver.maxConcurrent),
    atMost("Requests in the busiest second", 110, busiestSecond(times)),
  ];
}
