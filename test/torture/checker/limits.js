import { nameOf, requestsTo } from "./stories.js";

/** A token bucket lets a small burst through on top of its rate. */
const RATE_TOLERANCE = 1.1;

export function* concurrencyIsKept({ stories, destinations }) {
  for (const { id, concurrency } of destinations) {
    const most = mostAtOnce(requestsTo(id, stories));
    if (most > concurrency) yield `${id} had ${most} requests at once, of ${concurrency} allowed`;
  }
}

/** Counts requests whose answers were heard: the others may have outlived their leases. */
export function mostAtOnce(requests) {
  let most = 0;
  let open = [];
  for (const { arrival } of requests.filter(({ isHeard }) => isHeard)) {
    open = [...open.filter(({ answeredAt }) => answeredAt > arrival.at), arrival];
    most = Math.max(most, open.length);
  }
  return most;
}

export function* perSecondIsKept({ stories, destinations }) {
  for (const { id, perSecond } of destinations.filter((it) => it.perSecond)) {
    const most = mostInASecond(requestsTo(id, stories));
    if (most > perSecond * RATE_TOLERANCE) {
      yield `${id} had ${most} requests in a second, of ${perSecond} allowed`;
    }
  }
}

/**
 * Counts requests that both started and arrived within one second. Arrivals alone would blame the
 * gateway for those that bunched up while the receiver was short of processor time.
 */
function mostInASecond(requests) {
  let most = 0;
  let recent = [];
  for (const request of requests) {
    recent = [...recent, request].filter(({ startedAt }) => startedAt > request.arrival.at - 1000);
    most = Math.max(most, recent.length);
  }
  return most;
}

export function* pauseIsKept({ stories, resumedAt }) {
  for (const story of stories.filter(({ destination }) => destination.startsPaused)) {
    if (story.arrivals.some(({ at }) => at < resumedAt)) {
      yield `${nameOf(story)} arrived while its destination was paused`;
    }
  }
}
