import type { IncomingMessage, ServerResponse } from "node:http";
import { MEGABYTE } from "../model/size.ts";

/** A body up to this size never waits: it costs no more than its socket's own buffers. */
const FREE_BYTES = 64 * 1024;
const SHARED_BYTES = 16 * MEGABYTE;

/**
 * Bounds the memory of large bodies by reading them no faster than they are dealt with. It counts
 * bytes that have arrived, not those that are announced, so a slow sender reserves nothing. The
 * oldest is never paused, so there is always one that can finish.
 */
export class Uploads {
  /** Bytes held by each, oldest first. */
  readonly #held = new Map<IncomingMessage, number>();
  #total = 0;

  /** Call this just before reading the body. Its bytes count until the response has ended. */
  meter(request: IncomingMessage, response: ServerResponse): void {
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
    this.#total += bytes - (this.#held.get(request) ?? 0);
    this.#held.set(request, bytes);
    if (!this.#mayRead(request)) request.pause();
  }

  #release(request: IncomingMessage): void {
    this.#total -= this.#held.get(request) ?? 0;
    this.#held.delete(request);
    request.resume();
    for (const waiting of this.#held.keys()) if (this.#mayRead(waiting)) waiting.resume();
  }

  #mayRead(request: IncomingMessage): boolean {
    return this.#total <= SHARED_BYTES || this.#held.keys().next().value === request;
  }
}
