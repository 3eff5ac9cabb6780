import { randomFillSync } from "node:crypto";

export type IdPrefix =
  "evt" | "dst" | "dlv" | "src" | "rpl" | "job" | "lnk" | "key" | "trn" | "chg";

const STAMPS_PER_MS = 1024;
const STAMP_LENGTH = 11;
const RANDOM_BYTES = 10;

/** An id's time is never before the `now` that made it, and never further ahead than this. */
const MAX_DRIFT_MS = 1000;

const entropy = Buffer.alloc(RANDOM_BYTES * 256);
let entropyUsed = entropy.length;
let lastStamp = 0;

/** Makes an id from the time, a counter that orders one process's ids, and 80 random bits. */
export function newId(prefix: IdPrefix, now: number): string {
  const hasClockGoneBack = lastStamp + 1 >= (now + MAX_DRIFT_MS) * STAMPS_PER_MS;
  lastStamp = Math.max(hasClockGoneBack ? 0 : lastStamp + 1, now * STAMPS_PER_MS);
  return timePrefix(prefix, lastStamp) + randomText();
}

/** Sorts before every id that was made at `time` or later. */
export function idFloor(prefix: IdPrefix, time: number): string {
  return timePrefix(prefix, Math.max(0, time) * STAMPS_PER_MS);
}

/** Sorts after every id that was made at `time` or earlier. */
export function idCeiling(prefix: IdPrefix, time: number): string {
  return idFloor(prefix, time + MAX_DRIFT_MS);
}

export function timeOfId(id: string): number {
  return Math.floor(Number.parseInt(id.slice(4, 4 + STAMP_LENGTH), 32) / STAMPS_PER_MS);
}

function timePrefix(prefix: IdPrefix, stamp: number): string {
  const latest = 32 ** STAMP_LENGTH - STAMPS_PER_MS;
  return `${prefix}_${Math.min(stamp, latest).toString(32).padStart(STAMP_LENGTH, "0")}`;
}

function randomText(): string {
  if (entropyUsed === entropy.length) {
    randomFillSync(entropy);
    entropyUsed = 0;
  }
  entropyUsed += RANDOM_BYTES;
  return entropy.toString("hex", entropyUsed - RANDOM_BYTES, entropyUsed);
}
