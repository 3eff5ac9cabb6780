import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Steps } from "../model/steps.ts";
import type { EventRow } from "./rows/events.ts";

// The `payload` column of an event. It is deflated if it is shorter than the event's `size`, and
// empty if the payload is stored in parts.

type StoredPayload = Pick<EventRow, "size" | "payload">;

/** The `payloadExpiresAt` of an event whose payload has been erased. Its `size` is then 0. */
export const PAYLOAD_ERASED = 0;

/** A shorter payload saves too little to pay for the call. */
const MIN_BYTES = 256;

/** A longer payload would hold its thread for several milliseconds. */
const MAX_BYTES = 256 * 1024;

const MAX_PACKED_SHARE = 0.9;

/** With a small window, setting up zlib takes less than half the time, and JSON shrinks as much. */
const DEFLATE = { level: 1, windowBits: 13, memLevel: 6 };

/** A step is about two milliseconds of work. A call to zlib costs as much as 2 KB of input. */
const STEP = { bytes: 200 * 1024, bytesPerCall: 2048 };

/** Replaces each row's `payload` with the value to store. */
export function packPayloads(rows: StoredPayload[]): Steps<void> {
  return convertInSteps(rows, ({ payload }) => packPayload(payload));
}

/** Replaces each row's `payload` with the bytes that were sent. */
export function unpackPayloads(rows: StoredPayload[]): Steps<void> {
  return convertInSteps(rows, unpackPayload);
}

export function packPayload(bytes: Uint8Array): Uint8Array {
  if (!isPackable(bytes.length)) return bytes;

  const deflated = deflateRawSync(bytes, { ...DEFLATE, chunkSize: bytes.length });
  return deflated.length <= bytes.length * MAX_PACKED_SHARE ? deflated : bytes;
}

/** The bytes that were sent. Empty if the payload is stored in parts. */
export function unpackPayload({ size, payload }: StoredPayload): Uint8Array {
  const isDeflated = payload.length > 0 && payload.length < size;
  // zlib allocates a second chunk if the first is exactly full.
  return isDeflated ? inflateRawSync(payload, { chunkSize: size + 1 }) : payload;
}

function* convertInSteps(
  rows: StoredPayload[],
  convert: (row: StoredPayload) => Uint8Array,
): Steps<void> {
  let bytesInStep = 0;
  for (const row of rows) {
    if (bytesInStep >= STEP.bytes) {
      bytesInStep = 0;
      yield;
    }
    row.payload = convert(row);
    if (isPackable(row.size)) bytesInStep += row.size + STEP.bytesPerCall;
  }
}

function isPackable(size: number): boolean {
  return size >= MIN_BYTES && size <= MAX_BYTES;
}
