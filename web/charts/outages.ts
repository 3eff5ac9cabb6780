import type { Transition } from "../../src/model/destination.ts";

/** In epoch milliseconds. */
export interface Outage {
  from: number;
  to: number;
}

/** The periods in which a breaker was not closed. `transitions` must be newest first. */
export function outagesOf(transitions: Transition[], ongoingSince: string | null): Outage[] {
  const outages: Outage[] = [];
  let from: number | null = null;

  for (const { type, at } of transitions.toReversed()) {
    if (type === "breaker-opened" || type === "breaker-half-opened") from ??= Date.parse(at);
    else if (type !== "paused" && from !== null) {
      outages.push({ from, to: Date.parse(at) });
      from = null;
    }
  }
  if (ongoingSince) outages.push({ from: Date.parse(ongoingSince), to: Date.now() });
  return outages;
}
