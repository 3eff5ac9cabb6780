import { atMost, breakerStayedClosed, formatMs, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { formatCount } from "../support/report.js";
import { percentile } from "../support/statistics.js";
import { delayOf, trackedDestination } from "./healthy-traffic.js";

const AFTER_BATCH_MS = 50_000;
const SETTLING_MS = 10_000;
const HANGING_MS = 660_000;
const LAST_MS = 60_000;

const p95Of = (events) => percentile(events.map(delayOf), 0.95);

/** A batch of events that always get 500 goes ahead of healthy traffic. */
export async function badBatch(scope, { engine }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const checks = await Promise.all([1000, 200].map((count) => behindBatch(scope, gateway, count)));
  return checks.flat();
}

async function behindBatch(scope, gateway, count) {
  const tenant = `batch-of-${count}`;
  const respond = ({ body }) => ({ status: body === '"bad"' ? 500 : 204 });
  const { sendFor } = await trackedDestination(scope, gateway, tenant, respond);

  await gateway.sendMany(count, () => ({ body: '"bad"', tenant }));
  const batchAt = performance.now();
  const events = await sendFor(AFTER_BATCH_MS);

  const later = events.filter(({ sentAt }) => sentAt >= batchAt + SETTLING_MS);
  const what = `Healthy p95 from 10 s after a batch of ${formatCount(count)}`;
  const longest = formatMs(Math.max(...events.map(delayOf)));
  return withDetail(atMost(what, 2000, p95Of(later), formatMs), `the longest of all ${longest}`);
}

/** One payload in twenty hangs until the timeout, on every attempt. */
export async function hangingPayloads(scope, { engine, size }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const hangs = (number) => number % 20 === 10;
  const respond = ({ body }) => (hangs(Number(body)) ? null : { status: 204 });
  const { destination, sendFor } = await trackedDestination(scope, gateway, "hangs", respond);

  const healthy = (await sendFor(HANGING_MS * size)).filter(({ number }) => !hangs(number));
  const last = healthy.filter(({ sentAt }) => sentAt > healthy.at(-1).sentAt - LAST_MS * size);
  return [
    atMost("Healthy p95", 1000, p95Of(healthy), formatMs),
    atMost("Healthy p95 in the eleventh minute", 1000, p95Of(last), formatMs),
    await breakerStayedClosed(gateway, destination),
  ];
}
