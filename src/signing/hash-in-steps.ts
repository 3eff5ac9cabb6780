import type { Hash, Hmac } from "node:crypto";

/** See `model/steps.ts`, which this folder may not import. */
export type Steps<Result> = Generator<void, Result, void>;

const BYTES_PER_STEP = 512 * 1024;

/** One event may be signed for hundreds of destinations at once, so little is hashed unscheduled. */
const MAX_IMMEDIATE_BYTES = 64 * 1024;

/** Adds `body` and then `suffix` to `hash`, and returns the digest. */
export function* hashInSteps(hash: Hash | Hmac, body: Uint8Array, suffix = ""): Steps<Buffer> {
  if (body.length <= MAX_IMMEDIATE_BYTES) {
    hash.update(body);
  } else {
    for (let start = 0; start < body.length; start += BYTES_PER_STEP) {
      yield;
      hash.update(body.subarray(start, start + BYTES_PER_STEP));
    }
  }
  if (suffix) hash.update(suffix);
  return hash.digest();
}
