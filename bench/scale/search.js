import { atMost, formatMs, withDetail } from "../support/checks.js";
import { timedDestination } from "../support/delays.js";
import { HISTORY_MS } from "../support/history.js";
import { formatCount } from "../support/report.js";
import { percentile } from "../support/statistics.js";

const LIVE_MS = 10_000;
const ROUNDS = 3;

const pathOf = (query) => `/v1/events?${new URLSearchParams(query)}`;

/** Searches for each kind of key of the oldest event, for a very common key, and for an unknown one. */
export async function keySearchPaths(gateway, [{ tenant }]) {
  const [oldest] = (await gateway.get(pathOf({ idempotencyKey: "request-0" }))).data;
  const keys = [oldest.id, oldest.idempotencyKey, oldest.orderingKey];
  for (const q of keys) {
    const { data } = await gateway.get(pathOf({ q }));
    if (data[0]?.id !== oldest.id) throw new Error(`The first answer for ${q} lacks its event.`);
  }

  return [
    ...keys.flatMap((q) => [{ q }, { q, tenant }, { q, type: oldest.type }]),
    { q: "shared" },
    { q: "no-such-key" },
  ].map(pathOf);
}

/** Live latency with and without a search for a text that no payload has, in alternating rounds. */
export async function payloadSearch(scope, gateway, eventCount) {
  const live = await timedDestination(scope, gateway, "beside-search");
  await live.measure(LIVE_MS / 2);

  const [alone, busy] = [[], []];
  let searchedMs = 0;
  for (let round = 0; round < ROUNDS; round += 1) {
    alone.push(...(await live.measure(LIVE_MS)));
    const stop = new AbortController();
    const searching = searchUntilStopped(gateway, stop.signal);
    busy.push(...(await live.measure(LIVE_MS)));
    stop.abort();
    searchedMs += await searching;
  }

  const [aloneMs, busyMs] = [alone, busy].map((delays) => percentile(delays, 0.99));
  const perSecond = ((searchedMs / HISTORY_MS) * eventCount) / ((ROUNDS * LIVE_MS) / 1000);
  return withDetail(
    atMost("Live p99 during a search of payloads", 2 * aloneMs, busyMs, formatMs),
    `${formatMs(aloneMs)} alone; about ${formatCount(perSecond)} payloads a second`,
  );
}

/** Returns how long a span of the history it searched. At the end of the history it starts again. */
async function searchUntilStopped(gateway, signal) {
  let passes = 0;
  let page = {};
  while (!signal.aborted) {
    const cursor = page.nextCursor;
    page = await gateway.get(pathOf({ q: "in no payload", ...(cursor && { cursor }) }));
    if (!page.nextCursor) passes += 1;
  }
  const partMs = page.searchedUntil ? Date.now() - Date.parse(page.searchedUntil) : 0;
  return passes * HISTORY_MS + partMs;
}
