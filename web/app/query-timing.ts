import type { QueryCache } from "@tanstack/react-query";

// How long each query takes. This is kept for the query and not for the component, because several
// components may share one query, and only one of them makes each request.

/** A query counts as slow only if this many answers in a row were. */
const SLOW_ANSWERS = 3;

interface Timing {
  askedAt: number;
  /** Of the last answers, newest first. */
  durations: number[];
}

const timings = new WeakMap<object, Timing>();

export function timeQueries(cache: QueryCache): void {
  cache.subscribe((event) => {
    if (event.type !== "updated") return;

    const { askedAt, durations } = timingOf(event.query);
    if (event.action.type === "fetch") timings.set(event.query, { askedAt: Date.now(), durations });
    if (event.action.type === "success" && !event.action.manual) {
      const latest = [Date.now() - askedAt, ...durations].slice(0, SLOW_ANSWERS);
      timings.set(event.query, { askedAt, durations: latest });
    }
  });
}

/** When the query's last request started. */
export function askedAt(query: object): number {
  return timingOf(query).askedAt;
}

/** The shortest of the query's last answers, so that one slow answer changes nothing. */
export function usualDurationMs(query: object): number {
  return Math.min(...timingOf(query).durations);
}

function timingOf(query: object): Timing {
  return timings.get(query) ?? { askedAt: Date.now(), durations: Array(SLOW_ANSWERS).fill(0) };
}
