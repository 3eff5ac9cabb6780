import { MessageChannel, type MessagePort } from "node:worker_threads";

/** Node cuts smaller buffers from a pool that others share. */
const MIN_BYTES = 16 * 1024;

let closedPort: MessagePort | undefined;

/**
 * Frees a large buffer at once, which empties every view of it. The garbage collector would let
 * tens of megabytes of them pile up first. Call this only as the buffer's sole owner.
 */
export function freeBytes({ buffer, length }: Uint8Array): void {
  if (length < MIN_BYTES || length !== buffer.byteLength || !(buffer instanceof ArrayBuffer))
    return;

  // Node 20 lacks `ArrayBuffer.transfer`. A buffer that is transferred to a closed port is dropped.
  closedPort ??= newClosedPort();
  closedPort.postMessage(null, [buffer]);
}

function newClosedPort(): MessagePort {
  const { port1 } = new MessageChannel();
  port1.close();
  return port1;
}
