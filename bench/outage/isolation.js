import { atMost, formatSeconds, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { checkNotDelayed, timedDestination } from "../support/delays.js";
import { startGateway } from "../support/gateway.js";
import { residentMegabytes } from "../support/memory.js";
import { startReceiver } from "../support/receiver.js";
import { formatCount } from "../support/report.js";
import { sendBacklog } from "../support/traffic.js";

const HANGING_DESTINATIONS = 200;
const WAITING_ON_EACH = 100;
const WAITING_ON_DEAD = 1_000_000;

const WARM_UP_MS = 2000;
const ALONE_MS = 15_000;
/** Long enough for the hanging requests to time out and be replaced twice. */
const UNDER_LOAD_MS = 35_000;

/**
 * Measures a healthy destination's latency: first alone, then beside one destination that is down
 * and many that hang.
 */
export async function isolation(scope, { engine, size }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const healthy = await timedDestination(scope, gateway, "healthy");
  await healthy.measure(WARM_UP_MS);
  const alone = await healthy.measure(ALONE_MS);

  const waiting = Math.ceil(WAITING_ON_DEAD * size);
  const dead = await startReceiver(scope, () => ({ status: 502 }));
  await gateway.addDestination(dead, { tenant: "dead" });
  const loadingFrom = performance.now();
  await sendBacklog(gateway, waiting, () => ({ tenant: "dead" }));
  console.error(
    `isolation queued its backlog in ${formatSeconds(performance.now() - loadingFrom)}`,
  );

  const hanging = await startReceiver(scope, () => null);
  for (let count = 0; count < HANGING_DESTINATIONS; count += 1) {
    await gateway.addDestination(hanging, { tenant: "hanging" });
  }
  await sendBacklog(gateway, WAITING_ON_EACH, () => ({ tenant: "hanging" }));

  const underLoad = await healthy.measure(UNDER_LOAD_MS);
  const megabytes = residentMegabytes(gateway.program.child.pid);
  return [
    checkNotDelayed("A healthy destination's p99", underLoad, alone),
    withDetail(
      atMost("Resident memory", 300, megabytes, (value) => `${formatCount(value)} MB`),
      `${formatCount(waiting)} waiting, ${formatCount(hanging.arrivals.length)} requests hung`,
    ),
  ];
}
