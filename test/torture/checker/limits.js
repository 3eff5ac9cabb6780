import { groupBy, nameOf, requestsTo } from "./traces.js";

/** A token bucket lets a small burst through on top of its rate. */
const RATE_TOLERANCE = 1.1;

export function* concurrencyIsKept({ traces, destinations }) {
  for (const { id, concurrency } of destinations) {
    const max = maxConcurrent(requestsTo(id, traces));
    if (max > concurrency) yield `${id} had ${max} requests at once, of ${concurrency} allowed`;
  }
}

export function* tenantConcurrencyIsKept({ traces, destinations }) {
  for (const [tenant, own] of groupBy(destinations, (destination) => destination.tenant)) {
    if (!tenant) continue;

    const requests = own.flatMap(({ id }) => requestsTo(id, traces));
    const max = maxConcurrent(requests.sort((a, b) => a.arrival.at - b.arrival.at));
    const { concurrency } = tenant.limits;
    if (max > concurrency)
      yield `${tenant.name} had ${max} requests at once, of ${concurrency} allowed`;
  }
}

/** Counts only requests with a recorded response. The others may have outlived their leases. */
export function maxConcurrent(requests) {
  let max = 0;
  let open = [];
  for (const { arrival } of requests.filter(({ hasRecordedResponse }) => hasRecordedResponse)) {
    open = [...open.filter(({ answeredAt }) => answeredAt > arrival.at), arrival];
    max = Math.max(max, open.length);
  }
  return max;
}

export function* perSecondIsKept({ traces, destinations }) {
  for (const { id, perSecond } of destinations.filter((it) => it.perSecond)) {
    const max = maxPerSecond(requestsTo(id, traces));
    if (max > perSecond * RATE_TOLERANCE) {
      yield `${id} had ${max} requests in a second, of ${perSecond} allowed`;
    }
  }
}

/**
 * Counts requests that both started and arrived within one second. Counting by arrival time alone
 * would blame the gateway for requests that queued up while the receiver was short of CPU time.
 */
function maxPerSecond(requests) {
  let max = 0;
  let recent = [];
  for (const request of requests) {
    recent = [...recent, request].filter(({ startedAt }) => startedAt > request.arrival.at - 1000);
    max = Math.max(max, recent.length);
  }
  return max;
}

export function* pauseIsKept({ traces, resumedAt }) {
  for (const trace of traces.filter(({ destination }) => destination.startsPaused)) {
    if (trace.arrivals.some(({ at }) => at < resumedAt)) {
      yield `${nameOf(trace)} arrived while its destination was paused`;
    }
  }
}
