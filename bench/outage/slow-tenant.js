import { setTimeout as sleep } from "node:timers/promises";
import { CAPACITY } from "../../dist/policy/fairness.js";
import { atLeast, atMost, formatMs, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { percentile } from "../support/statistics.js";
import { addDestinations, timedTenant } from "../support/tenants.js";
import { sendBacklog, sendSteadily } from "../support/traffic.js";

const SLOW_DESTINATIONS = 500;
const SLOW_ANSWER_MS = 5000;
/** Enough to keep every socket that the slow tenant gets in use until the end. */
const WAITING_ON_EACH = 30;

const EVENTS_PER_SECOND = 45;
const ANSWER_MS = 200;

const WARM_UP_MS = 2000;
const ALONE_MS = 7000;
/** The slow destinations have then answered once, and so count as healthy. */
const BUILD_UP_MS = SLOW_ANSWER_MS + 1000;
/** Long enough for the slow requests to be answered and replaced three times. */
const UNDER_LOAD_MS = 3 * SLOW_ANSWER_MS;

/** Measures a tenant's latency: first alone, then beside one with many slow destinations. */
export async function slowTenant(scope, { engine, size }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const slow = await startReceiver(scope, () => ({ status: 204, afterMs: SLOW_ANSWER_MS }));
  await addDestinations(gateway, slow, "slow", SLOW_DESTINATIONS);
  const other = await timedTenant(scope, gateway, "other", ANSWER_MS);

  async function measure(forMs) {
    const delays = [];
    const isOver = (tick) => tick >= (forMs * EVENTS_PER_SECOND) / 1000;
    await sendSteadily(scope, { perSecond: EVENTS_PER_SECOND, isOver }, async () => {
      delays.push(await other.timeOneEvent());
    });
    return percentile(delays, 0.99);
  }

  await measure(WARM_UP_MS);
  const aloneMs = await measure(ALONE_MS * size);
  await sendBacklog(gateway, WAITING_ON_EACH, () => ({ tenant: "slow" }));
  await sleep(BUILD_UP_MS, null, { signal: scope.signal });
  const underLoadMs = await measure(UNDER_LOAD_MS * size);

  const check = atMost("", Math.max(3 * aloneMs, 50), underLoadMs, formatMs);
  return [
    withDetail(
      { ...check, target: "The other tenant's p99: within 3x of its own alone, or 50 ms" },
      `${formatMs(aloneMs)} alone`,
    ),
    atLeast("The slow tenant's requests in flight", 0.85 * CAPACITY.sockets, slow.maxConcurrent),
  ];
}
