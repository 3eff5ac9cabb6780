import { HISTORY_MS } from "../support/history.js";
import { percentile } from "../support/statistics.js";

const REPEATS = 3;

const ago = (share) => new Date(Date.now() - share * HISTORY_MS).toISOString();

/**
 * The list URLs to time: each filter alone and in likely pairs, with values that match many rows, a
 * few rows and none.
 */
export function listPaths([{ id: destinationId, tenant }]) {
  const times = [
    { since: ago(0.01) },
    { since: ago(0.9) },
    { until: ago(0.9) },
    { since: ago(0.4), until: ago(0.39) },
  ];
  const statuses = ["succeeded", "dead", "pending", "cancelled"].map((status) => ({ status }));
  const narrow = [
    ...statuses,
    ...["rejected", "gone"].map((reason) => ({ reason })),
    ...[200, 503, 404, "none"].map((lastStatusCode) => ({ lastStatusCode })),
    ...["invoice.kind-1", "invoice.voided", "unknown"].map((eventType) => ({ eventType })),
    ...times,
  ];
  const deliveries = [
    {},
    { destinationId },
    { tenant },
    { tenant: "unknown" },
    { eventId: "evt_unknown" },
    ...narrow,
    ...narrow.map((filter) => ({ destinationId, ...filter })),
    ...statuses.map((filter) => ({ tenant, ...filter })),
    ...times.map((filter) => ({ status: "dead", ...filter })),
  ];
  const events = [
    {},
    { tenant },
    { type: "invoice.voided" },
    { tenant, type: "invoice.voided" },
    { source: "system" },
    { unrouted: true },
    { preview: true },
    { idempotencyKey: "unknown" },
    ...times,
  ];

  return [
    ...deliveries.map((filter) => `/v1/deliveries?${new URLSearchParams(filter)}`),
    ...events.map((filter) => `/v1/events?${new URLSearchParams(filter)}`),
    "/v1/destinations?",
  ];
}

export function summaryPaths([{ id: destinationId, tenant }]) {
  const filters = [{}, { destinationId }, { tenant }, { reason: "rejected" }, { since: ago(0.9) }];
  return filters.map((filter) => `/v1/dead-letters/summary?${new URLSearchParams(filter)}`);
}

/** Measures the median time of each path, and of its second page if any. Sorted slowest first. */
export async function timePaths(gateway, paths) {
  const timings = [];
  for (const path of paths) {
    const first = await timeOne(gateway, path);
    timings.push(first);
    if (first.nextCursor)
      timings.push(await timeOne(gateway, `${path}&cursor=${first.nextCursor}`));
  }
  return timings.sort((a, b) => b.ms - a.ms);
}

/** Like `timePaths`, without the second pages. */
export async function timeFirstPages(gateway, paths) {
  const timings = [];
  for (const path of paths) timings.push(await timeOne(gateway, path));
  return timings.sort((a, b) => b.ms - a.ms);
}

async function timeOne(gateway, path) {
  const times = [];
  let page;
  while (times.length < REPEATS) {
    const startedAt = performance.now();
    page = await gateway.get(path);
    times.push(performance.now() - startedAt);
  }
  return { path, ms: percentile(times, 0.5), nextCursor: page.nextCursor };
}
