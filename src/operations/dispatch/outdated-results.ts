import { hash as digest } from "node:crypto";
import type { HttpResult } from "../../policy/classification.ts";
import type { LoadedLane } from "../queue/lanes.ts";

// A destination can be changed while a request to it is in flight. The result of that request then
// says nothing about the destination as it is now.

/** Hashes of the settings that a request was made with. */
export interface SettingsHashes {
  url: string;
  /** Everything that can change a request's result: the URL, headers, secrets and timeout. */
  all: string;
}

const hashesByLane = new WeakMap<LoadedLane, SettingsHashes>();

export function settingsHashesOf(lane: LoadedLane): SettingsHashes {
  const target = lane.destination?.target;
  const hashes = hashesByLane.get(lane) ?? {
    url: hash([target?.url]),
    all: hash([target, lane.rules.timeoutMs]),
  };
  hashesByLane.set(lane, hashes);
  return hashes;
}

/** A `Retry-After` stays valid while the URL is the same: it is that receiver that asked for it. */
export function isOutdated(
  result: HttpResult,
  sentWith: SettingsHashes,
  lane: LoadedLane,
): boolean {
  if (!lane.destination) return false;

  const hasRetryAfter = result.kind === "response" && result.retryAfter.length > 0;
  const compared = hasRetryAfter ? "url" : "all";
  return sentWith[compared] !== settingsHashesOf(lane)[compared];
}

function hash(values: unknown[]): string {
  return digest("sha256", JSON.stringify(values), "base64");
}
