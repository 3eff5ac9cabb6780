import { setTimeout as sleep } from "node:timers/promises";
import { KEY } from "../../test/support/client.js";
import { atMost, formatMs, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { timedDestination } from "../support/delays.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { formatCount } from "../support/report.js";
import { percentile } from "../support/statistics.js";

const CONNECTIONS = 64;
const EVENTS_PER_BATCH = 1000;

const WARM_UP_MS = 2000;
const ALONE_MS = 3000;
const FLOOD_MS = 15_000;

/** Measures one tenant's events while another sends full batches over many connections. */
export async function batchFlood(scope, { engine, size }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const quiet = await timedDestination(scope, gateway, "quiet");
  const receiver = await startReceiver(scope, () => ({ status: 204 }));
  await gateway.addDestination(receiver, { tenant: "flood" });
  await quiet.measure(WARM_UP_MS);
  const alone = await quiet.measure(ALONE_MS);

  const flood = startFlood(gateway);
  const delays = await quiet.measure(FLOOD_MS * size);
  const { perSecond, answers, wrong } = await flood.stop();

  return [
    withDetail(
      atMost("The other tenant's p90 from send to arrival", 250, percentile(delays, 0.9), formatMs),
      `${formatMs(percentile(alone, 0.9))} alone; the flood stored ${formatCount(perSecond)} a second`,
    ),
    withDetail(
      atMost("answer to the flood but 202, or 503 with Retry-After", 0, wrong),
      `of ${formatCount(answers)}`,
    ),
  ];
}

function startFlood({ url }) {
  const event = { type: "thing.happened", tenant: "flood", body: '{"invoice":42}' };
  const request = {
    method: "POST",
    headers: { authorization: `Bearer ${KEY}`, "content-type": "application/json" },
    body: Buffer.from(JSON.stringify({ events: Array(EVENTS_PER_BATCH).fill(event) })),
  };
  const totals = { stored: 0, answers: 0, wrong: 0 };
  let isStopping = false;

  async function sendRepeatedly() {
    while (!isStopping) {
      const response = await fetch(`${url}/v1/events/batch`, request);
      await response.arrayBuffer();
      const retryAfter = response.status === 503 && response.headers.get("retry-after");

      totals.answers += 1;
      if (response.status === 202) totals.stored += EVENTS_PER_BATCH;
      else if (retryAfter) await sleep(Number(retryAfter) * 1000);
      else totals.wrong += 1;
    }
  }

  const startedAt = performance.now();
  const sending = Promise.allSettled(Array.from({ length: CONNECTIONS }, sendRepeatedly));
  return {
    async stop() {
      isStopping = true;
      const broken = (await sending).filter(({ status }) => status === "rejected").length;
      const perSecond = (1000 * totals.stored) / (performance.now() - startedAt);
      return { perSecond, answers: totals.answers, wrong: totals.wrong + broken };
    },
  };
}
