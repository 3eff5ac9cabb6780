import type { IncomingMessage, ServerResponse } from "node:http";
import { ReknockError } from "../model/errors.ts";
import { MEGABYTE } from "../model/size.ts";

/** A body up to this size never waits: it costs no more than its socket's own buffers. */
const FREE_BYTES = 64 * 1024;
const SHARED_BYTES = 16 * MEGABYTE;

/** While others wait for it, a body must grow by this much in this time. */
const MIN_PROGRESS_BYTES = 256 * 1024;
const PROGRESS_TIMEOUT_MS = 2000;

/**
 * Bounds the memory of large bodies by reading them no faster than they are dealt with. It counts
 * bytes that have arrived, not those that are announced, so a slow sender reserves nothing. The
 * largest is never paused, so there is always one that can finish, and it is refused if it dawdles
 * while others wait.
 */
export class UploadLimiter {
  readonly #held = new Map<IncomingMessage, number>();
  #total = 0;
  #largest: IncomingMessage | undefined;
  #watch: NodeJS.Timeout | undefined;

  /**
   * Call this just before reading the body. Its bytes count until the response has ended. A refusal
   * reaches the reader as the request's `error`.
   */
  track(request: IncomingMessage, response: ServerResponse): void {
    const isChunked = request.headers["transfer-encoding"] !== undefined;
    if (!isChunked && Number(request.headers["content-length"] ?? 0) <= FREE_BYTES) return;

    let bytes = 0;
    const count = (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > FREE_BYTES) this.#hold(request, bytes);
    };
    request.on("data", count);
    response.once("close", () => this.#release(request.off("data", count)));
  }

  #hold(request: IncomingMessage, bytes: number): void {
    this.#total += bytes - this.#sizeOf(request);
    this.#held.set(request, bytes);
    // Once memory is short the lead stays put, or the others could leapfrog it without end.
    if (this.#total <= SHARED_BYTES && bytes > this.#sizeOf(this.#largest)) this.#largest = request;
    this.#largest ??= request;
    if (this.#mayRead(request)) return;

    request.pause();
    this.#watchLargest();
  }

  #release(request: IncomingMessage): void {
    this.#total -= this.#sizeOf(request);
    this.#held.delete(request);
    request.resume();

    if (this.#largest === request) this.#largest = this.#findLargest();
    for (const waiting of this.#held.keys()) if (this.#mayRead(waiting)) waiting.resume();
  }

  #watchLargest(): void {
    const largest = this.#largest;
    if (this.#watch || !largest) return;

    const sizeBefore = this.#sizeOf(largest);
    const checkProgress = () => {
      this.#watch = undefined;
      if (![...this.#held.keys()].some((request) => request.isPaused())) return;

      const isTooSlow = this.#sizeOf(largest) - sizeBefore < MIN_PROGRESS_BYTES;
      if (largest === this.#largest && isTooSlow && !largest.complete) refuse(largest);
      this.#watchLargest();
    };
    // If this process was stalled, what arrived meanwhile is read first.
    this.#watch = setTimeout(() => setImmediate(checkProgress), PROGRESS_TIMEOUT_MS).unref();
  }

  #findLargest(): IncomingMessage | undefined {
    let largest: IncomingMessage | undefined;
    for (const [request, bytes] of this.#held) if (bytes > this.#sizeOf(largest)) largest = request;
    return largest;
  }

  #mayRead(request: IncomingMessage): boolean {
    return this.#total <= SHARED_BYTES || request === this.#largest;
  }

  #sizeOf(request: IncomingMessage | undefined): number {
    return (request && this.#held.get(request)) ?? 0;
  }
}

/** Destroying the request would close its socket, and leave no way to answer. */
function refuse(request: IncomingMessage): void {
  if (request.listenerCount("error") === 0) return;

  const message = "The body was arriving too slowly while others waited for memory. Send it again.";
  request.emit("error", new ReknockError("too_slow", message));
}
