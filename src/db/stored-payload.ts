import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { EventRow } from "./tables.ts";

// The `payload` column of an event. It is deflated if it is shorter than the event's `size`, and
// empty if the payload is stored in parts.

/** A shorter payload saves too little to pay for the call. */
const MIN_BYTES = 256;

/** A longer payload would hold its thread for several milliseconds. */
const MAX_BYTES = 256 * 1024;

const MAX_PACKED_SHARE = 0.9;

/** With a small window, setting up zlib takes less than half the time, and JSON shrinks as much. */
const DEFLATE = { level: 1, windowBits: 13, memLevel: 6 };

/** The value to store for a payload. */
export function packPayload(bytes: Uint8Array): Uint8Array {
  if (bytes.length < MIN_BYTES || bytes.length > MAX_BYTES) return bytes;

  const deflated = deflateRawSync(bytes, { ...DEFLATE, chunkSize: bytes.length });
  return deflated.length <= bytes.length * MAX_PACKED_SHARE ? deflated : bytes;
}

/** The bytes that were sent. Empty if the payload is stored in parts. */
export function unpackPayload({ size, payload }: Pick<EventRow, "size" | "payload">): Uint8Array {
  const isDeflated = payload.length > 0 && payload.length < size;
  // zlib allocates a second chunk if the first is exactly full.
  return isDeflated ? inflateRawSync(payload, { chunkSize: size + 1 }) : payload;
}
