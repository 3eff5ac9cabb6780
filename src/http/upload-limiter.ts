import type { IncomingMessage, ServerResponse } from "node:http";
import { ReknockError } from "../model/errors.ts";
import { MEGABYTE } from "../model/size.ts";

/** A body up to this size is never paused, since its socket's buffers take as much memory. */
const FREE_BYTES = 64 * 1024;
const SHARED_BYTES = 16 * MEGABYTE;

interface Upload {
  tenant: string;
  bytes: number;
}

/** While other uploads are paused, the largest must grow by this much within the timeout below. */
const MIN_PROGRESS_BYTES = 256 * 1024;
const PROGRESS_TIMEOUT_MS = 2000;

/**
 * Bounds the memory that large request bodies take, by pausing uploads while the total is over the
 * limit. Only bytes that have arrived count, so a slow sender reserves nothing. The largest upload
 * is never paused, so one can always finish; it is refused if it is too slow while others wait.
 * Nor is a tenant paused while it holds less than an equal share of the limit.
 */
export class UploadLimiter {
  readonly #held = new Map<IncomingMessage, Upload>();
  readonly #bytesByTenant = new Map<string, number>();
  #total = 0;
  #largest: IncomingMessage | undefined;
  #watch: NodeJS.Timeout | undefined;

  /**
   * Call this just before reading the body, whose bytes then count until the response has ended. A
   * refusal is emitted as the request's `error` event.
   */
  track(
    request: IncomingMessage,
    response: ServerResponse,
    tenantOf: (firstChunk: Buffer) => string,
  ): void {
    const isChunked = request.headers["transfer-encoding"] !== undefined;
    if (!isChunked && Number(request.headers["content-length"] ?? 0) <= FREE_BYTES) return;

    let tenant: string | undefined;
    let bytes = 0;
    const count = (chunk: Buffer) => {
      tenant ??= tenantOf(chunk);
      bytes += chunk.length;
      if (bytes > FREE_BYTES) this.#hold(request, { tenant, bytes });
    };
    request.on("data", count);
    response.once("close", () => this.#release(request.off("data", count)));
  }

  #hold(request: IncomingMessage, upload: Upload): void {
    const { tenant, bytes } = upload;
    this.#add(tenant, bytes - this.#sizeOf(request));
    this.#held.set(request, upload);
    // Over the limit, `largest` no longer changes. Uploads could otherwise overtake each other,
    // each running unpaused in turn, and memory would have no bound.
    if (this.#total <= SHARED_BYTES && bytes > this.#sizeOf(this.#largest)) this.#largest = request;
    this.#largest ??= request;
    if (this.#mayRead(request)) return;

    request.pause();
    this.#watchLargest();
  }

  #release(request: IncomingMessage): void {
    const upload = this.#held.get(request);
    if (upload) this.#add(upload.tenant, -upload.bytes);
    this.#held.delete(request);
    request.resume();

    if (this.#largest === request) this.#largest = this.#findLargest();
    for (const waiting of this.#held.keys()) if (this.#mayRead(waiting)) waiting.resume();
  }

  #add(tenant: string, bytes: number): void {
    const held = (this.#bytesByTenant.get(tenant) ?? 0) + bytes;
    if (held > 0) this.#bytesByTenant.set(tenant, held);
    else this.#bytesByTenant.delete(tenant);
    this.#total += bytes;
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
    // `setImmediate` lets data that arrived during a stall of this process be read before the
    // check.
    this.#watch = setTimeout(() => setImmediate(checkProgress), PROGRESS_TIMEOUT_MS).unref();
  }

  #findLargest(): IncomingMessage | undefined {
    let largest: IncomingMessage | undefined;
    for (const [request, { bytes }] of this.#held)
      if (bytes > this.#sizeOf(largest)) largest = request;
    return largest;
  }

  #mayRead(request: IncomingMessage): boolean {
    if (this.#total <= SHARED_BYTES || request === this.#largest) return true;

    const ofTenant = this.#bytesByTenant.get(this.#held.get(request)?.tenant ?? "") ?? 0;
    return ofTenant < SHARED_BYTES / this.#bytesByTenant.size;
  }

  #sizeOf(request: IncomingMessage | undefined): number {
    return (request && this.#held.get(request)?.bytes) ?? 0;
  }
}

/**
 * Emits an error rather than destroying the request, so that the socket stays open for the answer.
 */
function refuse(request: IncomingMessage): void {
  if (request.listenerCount("error") === 0) return;

  const message = "The body was arriving too slowly while others waited for memory. Send it again.";
  request.emit("error", new ReknockError("too_slow", message));
}
