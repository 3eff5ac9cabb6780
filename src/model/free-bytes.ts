import { MessageChannel, type MessagePort } from "node:worker_threads";
import { MEGABYTE } from "./size.ts";

/** Node cuts smaller buffers from a pool that others share. */
const MIN_BYTES = 16 * 1024;

/** glibc always gives a block of this size its own pages, and returns them when it is freed. */
const PADDED_BYTES = 32 * MEGABYTE;
const MIN_BYTES_TO_PAD = 8 * MEGABYTE;

const padded = new WeakMap<ArrayBufferLike, number>();
let closedPort: MessagePort | undefined;

/**
 * An uninitialised buffer for a payload. A large one is padded, since the process would otherwise
 * keep its memory after it is freed. The padding is never touched, so it takes none.
 */
export function allocateBytes(size: number): Buffer {
  if (size < MIN_BYTES_TO_PAD || size >= PADDED_BYTES) return Buffer.allocUnsafe(size);

  const bytes = Buffer.allocUnsafe(PADDED_BYTES).subarray(0, size);
  padded.set(bytes.buffer, size);
  return bytes;
}

/**
 * Frees a large buffer at once, which empties every view of it. The garbage collector would let
 * tens of megabytes of them pile up first. Call this only as the buffer's sole owner.
 */
export function freeBytes({ buffer, length }: Uint8Array): void {
  const isWhole = length === (padded.get(buffer) ?? buffer.byteLength);
  if (length < MIN_BYTES || !isWhole || !(buffer instanceof ArrayBuffer)) return;

  // Node 20 lacks `ArrayBuffer.transfer`. A buffer that is transferred to a closed port is dropped.
  closedPort ??= newClosedPort();
  closedPort.postMessage(null, [buffer]);
}

function newClosedPort(): MessagePort {
  const { port1 } = new MessageChannel();
  port1.close();
  return port1;
}
