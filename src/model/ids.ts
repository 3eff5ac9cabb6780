import { randomFillSync } from "node:crypto";

export type IdPrefix = "evt" | "dst" | "dlv" | "key" | "trn";

const STAMPS_PER_MS = 1024;
const RANDOM_BYTES = 10;

const entropy = Buffer.alloc(RANDOM_BYTES * 256);
let entropyUsed = entropy.length;
let lastStamp = 0;

/** An id of time, a counter that keeps one process's ids in order, and 80 random bits. */
export function newId(prefix: IdPrefix, now: number): string {
  lastStamp = Math.max(lastStamp + 1, now * STAMPS_PER_MS);
  return `${prefix}_${lastStamp.toString(32).padStart(11, "0")}${randomText()}`;
}

function randomText(): string {
  if (entropyUsed === entropy.length) {
    randomFillSync(entropy);
    entropyUsed = 0;
  }
  const half = (offset: number) => entropy.readUIntBE(offset, 5).toString(32).padStart(8, "0");
  entropyUsed += RANDOM_BYTES;
  return half(entropyUsed - 10) + half(entropyUsed - 5);
}
