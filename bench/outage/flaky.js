import { setTimeout as sleep } from "node:timers/promises";
import { atLeast, breakerStayedClosed, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { formatCount, formatShare } from "../support/report.js";
import { sendBacklog } from "../support/traffic.js";

const FAILING_SHARE = 0.2;
const LATENCY_MS = 20;
const MEASURED_MS = 10_000;
/** More events than 64 concurrent requests can deliver in `MEASURED_MS`, so the backlog lasts. */
const BACKLOG = 33_000;

/**
 * Compares the delivery rate to a healthy receiver with the rate to receivers that fail at random
 * with 500 or 503. Each measurement uses a new destination with a large backlog.
 */
export async function flaky(scope, { engine, size }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const healthy = await measure(scope, gateway, size, 200);

  const checks = [];
  for (const status of [500, 503]) {
    const { perSecond, closed } = await measure(scope, gateway, size, status);
    const share = perSecond / healthy.perSecond;
    checks.push(
      { ...closed, target: `${closed.target} with ${status}` },
      withDetail(
        atLeast(`Share of the healthy rate with ${status}`, 0.6, share, formatShare),
        `${formatCount(perSecond)}/s of ${formatCount(healthy.perSecond)}/s`,
      ),
    );
  }
  return checks;
}

async function measure(scope, gateway, size, failureStatus) {
  const receiver = await startReceiver(scope, () => ({
    status: Math.random() < FAILING_SHARE ? failureStatus : 200,
    afterMs: LATENCY_MS,
  }));
  const tenant = `answers-${failureStatus}`;
  const destination = await gateway.addDestination(receiver, { tenant });
  const path = `/v1/destinations/${destination.id}`;

  await gateway.post(`${path}/pause`, {});
  await sendBacklog(gateway, Math.ceil(BACKLOG * size), () => ({ tenant }));
  await gateway.post(`${path}/resume`, {});

  const startedAt = performance.now();
  await sleep(MEASURED_MS * size);
  const delivered = receiver.arrivals.filter(({ status }) => status === 200).length;
  const perSecond = (1000 * delivered) / (performance.now() - startedAt);

  await gateway.post(`${path}/pause`, {});
  return { perSecond, closed: await breakerStayedClosed(gateway, destination) };
}
