import { randomFillSync, randomInt } from "node:crypto";

export type IdPrefix =
  "evt" | "dst" | "dlv" | "src" | "rpl" | "job" | "lnk" | "key" | "trn" | "chg" | "aud";

const STAMPS_PER_MS = 1024;
const STAMP_LENGTH = 11;

/** These ids are short, because many indexes hold them. Unlike a source's id, none grants access. */
const SHORT_IDS: ReadonlySet<IdPrefix> = new Set(["evt", "dlv", "dst"]);
const RANDOM_LENGTH = { short: 8, long: 20 };
const RANDOM_DIGITS = Buffer.from("0123456789abcdefghijklmnopqrstuvwxyz");

/** An id's time is never before the `now` that made it, and never further ahead than this. */
const MAX_DRIFT_MS = 1000;

const entropy = Buffer.alloc(4096);
let entropyUsed = entropy.length;
let lastStamp = 0;

/**
 * Makes an id from the time, a counter that orders one process's ids, and random digits. The
 * counter starts at random too, so even a short id has 50 random bits.
 */
export function newId(prefix: IdPrefix, now: number): string {
  const hasClockGoneBack = lastStamp + 1 >= (now + MAX_DRIFT_MS) * STAMPS_PER_MS;
  const isNewTime = hasClockGoneBack || lastStamp < now * STAMPS_PER_MS;
  lastStamp = isNewTime ? now * STAMPS_PER_MS + randomInt(STAMPS_PER_MS / 2) : lastStamp + 1;

  const length = RANDOM_LENGTH[SHORT_IDS.has(prefix) ? "short" : "long"];
  return timePrefix(prefix, lastStamp) + randomText(length);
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
  return Math.floor(stampOfId(id) / STAMPS_PER_MS);
}

/** An id's time and counter as one number, which sorts as the id does. */
export function stampOfId(id: string): number {
  return Number.parseInt(id.slice(4, 4 + STAMP_LENGTH), 32);
}

function timePrefix(prefix: IdPrefix, stamp: number): string {
  const latest = 32 ** STAMP_LENGTH - STAMPS_PER_MS;
  return `${prefix}_${Math.min(stamp, latest).toString(32).padStart(STAMP_LENGTH, "0")}`;
}

function randomText(length: number): string {
  if (entropyUsed + length > entropy.length) {
    const toDigit = (byte: number) => RANDOM_DIGITS.readUInt8(byte % RANDOM_DIGITS.length);
    entropy.set(randomFillSync(entropy).map(toDigit));
    entropyUsed = 0;
  }
  entropyUsed += length;
  return entropy.toString("latin1", entropyUsed - length, entropyUsed);
}
