import { once } from "node:events";
import { createServer, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { KEY } from "../../test/support/client.js";
import { atMost, formatMs, formatSeconds, formatTimes, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { residentMegabytes } from "../support/memory.js";
import { formatCount } from "../support/report.js";
import { until } from "../support/traffic.js";

const BYTES = 24 * 1024 * 1024;
const SMALL_HEAP = ["env", "NODE_OPTIONS=--max-old-space-size=256"];
const WARM_UP_MS = 1500;
const PAUSE_MS = 5;

const ROW = JSON.stringify({ id: 1152921506, name: "Zoë Example", paid: true, total: 1999.5 });

const SHAPES = {
  "[{},{},…]": () => arrayOf("{}"),
  "[[[…]]]": () => Buffer.alloc(BYTES, "]").fill("[", 0, BYTES / 2),
  rows: () => arrayOf(ROW),
};

/**
 * Sends and delivers one large JSON event of each shape, in a new process with a small heap. A stall
 * is the longest that another tenant's send waits meanwhile, for the event loop or the database.
 */
export async function largePayload(scope, { engine }) {
  const database = await newDatabase(scope, engine);
  const checks = [];
  for (const [name, make] of Object.entries(SHAPES)) {
    checks.push(...(await scope.within(30_000, (own) => measure(own, database, name, make()))));
  }
  return checks;
}

async function measure(scope, database, name, payload) {
  const gateway = await startGateway(scope, database, [], SMALL_HEAP);
  const { pid } = gateway.program.child;
  const receiver = await startCountingReceiver(scope);
  const { id } = await gateway.addDestination(receiver, { tenant: name });
  await gateway.send("{}", { tenant: name });
  await longestSend(gateway, sleep(WARM_UP_MS));
  const megabytesBefore = residentMegabytes(pid);

  const startedAt = performance.now();
  const delivering = upload(gateway, name, payload).then(() =>
    until(scope, () => receiver.bytes >= payload.length),
  );
  const stallMs = await longestSend(gateway, delivering);
  const tookMs = performance.now() - startedAt;
  const grown = residentMegabytes(pid) - megabytesBefore;
  await gateway.finished({ id: (await gateway.deliveries({ destinationId: id }))[0].eventId });

  return [
    withDetail(
      atMost(`${name}, another tenant's slowest send`, 100, stallMs, formatMs),
      `delivered in ${formatSeconds(tookMs)}`,
    ),
    withDetail(
      atMost(`${name}, memory over the payload's size`, 3, (grown * 1e6) / BYTES, formatTimes),
      `${formatCount(grown)} MB`,
    ),
  ];
}

/** Sends small events one after another until `ending` settles. */
async function longestSend(gateway, ending) {
  let hasEnded = false;
  const ended = Promise.allSettled([ending]).then(() => {
    hasEnded = true;
  });

  let longestMs = 0;
  while (!hasEnded) {
    const sentAt = performance.now();
    await gateway.send("{}", { tenant: "other" });
    longestMs = Math.max(longestMs, performance.now() - sentAt);
    await sleep(PAUSE_MS);
  }
  await Promise.all([ended, ending]);
  return longestMs;
}

/** Not `fetch`, which copies a body, and so would stall the process that measures. */
async function upload({ url }, tenant, payload) {
  const query = new URLSearchParams({ type: "thing.happened", tenant });
  const headers = { authorization: `Bearer ${KEY}`, "content-type": "application/json" };
  const outgoing = request(`${url}/v1/events?${query}`, { method: "POST", headers }).end(payload);
  const [response] = await once(outgoing, "response");
  if (response.resume().statusCode !== 202) throw new Error(`It got ${response.statusCode}`);
}

async function startCountingReceiver(scope) {
  const receiver = { bytes: 0 };
  const server = createServer((incoming, response) => {
    incoming.on("data", ({ length }) => {
      receiver.bytes += length;
    });
    incoming.on("end", () => response.writeHead(204).end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  scope.defer(() => server.close().closeAllConnections());
  return Object.assign(receiver, { url: `http://127.0.0.1:${server.address().port}/hooks` });
}

function arrayOf(item) {
  const count = Math.floor(BYTES / (Buffer.byteLength(item) + 1));
  return Buffer.from(`[${`${item},`.repeat(count - 1)}${item}]`);
}
