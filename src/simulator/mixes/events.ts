import { randomAt } from "../../policy/random.ts";
import { steadyTraffic, type Traffic } from "../traffic.ts";
import type { Mix } from "./mix.ts";

/** The events of a mix, by number. */
export interface MixEvents {
  traffic: Traffic;
  typeOf(event: number): string;
  /** Whether the receiver never takes this event. */
  isBad(event: number): boolean;
}

const TYPES = 4;

export function eventsOf({ seed, eventsPerSecond, badEvents }: Mix): MixEvents {
  const steady = steadyTraffic(eventsPerSecond, seed);
  const anyType = (event: number) => `type.${Math.floor(randomAt(seed + 1, event) * TYPES)}`;
  if (!badEvents) return { traffic: steady, typeOf: anyType, isBad: () => false };

  if (badEvents.kind !== "batch") {
    const isBad = (event: number) => randomAt(seed + 2, event) < badEvents.share;
    const badType = (event: number) => (isBad(event) ? "type.bad" : anyType(event));
    return { traffic: steady, typeOf: badEvents.kind === "type" ? badType : anyType, isBad };
  }

  const { count, at } = badEvents;
  let first = 0;
  while (steady(first) < at) first += 1;

  const isBad = (event: number) => event >= first && event < first + count;
  const traffic = (event: number) =>
    isBad(event) ? at : steady(event < first ? event : event - count);
  return { traffic, typeOf: anyType, isBad };
}
