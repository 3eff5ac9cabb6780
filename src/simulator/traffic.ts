import { randomAt } from "../policy/random.ts";

/** Maps an event's number (from 0) to the time it is accepted. The times never decrease. */
export type Traffic = (event: number) => number;

/**
 * Divides time into equal slots, with one event at a random moment in each. An event's time is
 * computed from its number, so no times have to be stored.
 */
export function steadyTraffic(perSecond: number, seed: number): Traffic {
  return (event) => Math.floor(((event + randomAt(~seed, event)) * 1000) / perSecond);
}
