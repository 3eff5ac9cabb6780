import { randomAt } from "../policy/random.ts";

/** When each event is accepted, counting from 0. Never earlier than the event before it. */
export type Traffic = (event: number) => number;

/** One event at a random moment of each equal slot, so that none has to be remembered. */
export function steadyTraffic(perSecond: number, seed: number): Traffic {
  return (event) => Math.floor(((event + randomAt(~seed, event)) * 1000) / perSecond);
}
