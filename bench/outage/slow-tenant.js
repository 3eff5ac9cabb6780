import { CAPACITY } from "../../dist/policy/fairness.js";
import { atLeast, atMost, formatMs, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { percentile } from "../support/statistics.js";
import { addDestinations, timedTenant } from "../support/tenants.js";
import { sendSteadily } from "../support/traffic.js";

const SLOW_DESTINATIONS = 500;
const SLOW_ANSWER_MS = 5000;
/** Each event goes to all of them, so this is more than a worker's sockets can carry. */
const SLOW_EVENTS_PER_SECOND = 1;

const EVENTS_PER_SECOND = 45;
const ANSWER_MS = 200;

const WARM_UP_MS = 2000;
const ALONE_MS = 7000;
/** The slow tenant has all its sockets after two rounds of answers, and keeps them for three. */
const UNDER_LOAD_MS = 5 * SLOW_ANSWER_MS;

/** Measures a tenant's latency: first alone, then beside one with many slow destinations. */
export async function slowTenant(scope, { engine }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const slow = await startReceiver(scope, () => ({ status: 204, afterMs: SLOW_ANSWER_MS }));
  await addDestinations(gateway, slow, "slow", SLOW_DESTINATIONS);
  const other = await timedTenant(scope, gateway, "other", ANSWER_MS);

  function sendFor(forMs, perSecond, send) {
    const isOver = (tick) => tick >= (forMs * perSecond) / 1000;
    return sendSteadily(scope, { perSecond, isOver }, send);
  }

  async function measure(forMs) {
    const delays = [];
    await sendFor(forMs, EVENTS_PER_SECOND, async () => {
      delays.push(await other.timeOneEvent());
    });
    return percentile(delays, 0.99);
  }

  await measure(WARM_UP_MS);
  const aloneMs = await measure(ALONE_MS);
  const [underLoadMs] = await Promise.all([
    measure(UNDER_LOAD_MS),
    sendFor(UNDER_LOAD_MS, SLOW_EVENTS_PER_SECOND, () => gateway.send("{}", { tenant: "slow" })),
  ]);

  const check = atMost("", Math.max(3 * aloneMs, 50), underLoadMs, formatMs);
  return [
    withDetail(
      { ...check, target: "The other tenant's p99: within 3x of its own alone, or 50 ms" },
      `${formatMs(aloneMs)} alone`,
    ),
    atLeast("The slow tenant's requests in flight", 0.85 * CAPACITY.sockets, slow.maxConcurrent),
  ];
}
