import type { Dispatcher } from "undici";
import type { Exchange } from "../model/delivery.ts";
import { formatDuration } from "../model/duration.ts";
import { excerptOf, MOST_BYTES_READ, type ResponseHeaders, valuesOf } from "./excerpt.ts";
import { describeFailure, isStaleSocket } from "./failure.ts";

type Controller = Dispatcher.DispatchController;

const ENOUGH = new Error("The attempt is over.");

/** A deadline noticed this late says more about this process than about the receiver. */
const STALL_MS = 1000;

/**
 * Follows one request to exactly one result, under a deadline on the whole of it. undici's own
 * timeouts are idle timers, which a trickle of bytes can keep alive for ever.
 */
export class ResponseReader implements Dispatcher.DispatchHandler {
  readonly #startedAt = performance.now();
  readonly #timeoutMs: number;
  readonly #echoes: string[];
  readonly #onResult: (exchange: Exchange) => void;
  readonly #deadline: NodeJS.Timeout;
  readonly #chunks: Buffer[] = [];
  #bytesRead = 0;
  #controller: Controller | null = null;
  #head: { statusCode: number; headers: ResponseHeaders } | null = null;
  #isOver = false;

  constructor(timeoutMs: number, echoes: string[], onResult: (exchange: Exchange) => void) {
    this.#timeoutMs = timeoutMs;
    this.#echoes = echoes;
    this.#onResult = onResult;
    this.#deadline = setTimeout(() => this.#onDeadline(), timeoutMs);
  }

  /** The last moment before the first byte leaves. A frozen process may reach it very late. */
  onRequestStart(controller: Controller): void {
    this.#controller = controller;
    if (this.#isOver || this.#elapsedMs() >= this.#timeoutMs) this.#cutShort();
  }

  onResponseStart(_: Controller, statusCode: number, headers: ResponseHeaders): void {
    if (statusCode >= 200) this.#head = { statusCode, headers };
  }

  onResponseData(_: Controller, chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#bytesRead += chunk.length;
    if (this.#bytesRead > MOST_BYTES_READ) this.#cutShort();
  }

  onResponseEnd(): void {
    this.#finish();
  }

  onResponseError(_: Controller | null, error: Error): void {
    this.#finish(error);
  }

  /** Timers run before sockets are read, so after a stall the answer may be waiting unread. */
  #onDeadline(): void {
    setImmediate(() => {
      if (!this.#isOver) this.#cutShort();
    });
  }

  #cutShort(): void {
    this.#finish();
    this.#controller?.abort(ENOUGH);
  }

  #finish(error?: Error): void {
    if (this.#isOver) return;
    this.#isOver = true;
    clearTimeout(this.#deadline);
    this.#onResult(this.#toExchange(error));
  }

  /** Once a status has arrived it stands, whatever becomes of the body. */
  #toExchange(error?: Error): Exchange {
    const durationMs = Math.round(this.#elapsedMs());
    if (this.#head) {
      const { statusCode, headers } = this.#head;
      const retryAfter = valuesOf(headers["retry-after"]);
      const excerpt = excerptOf(headers, Buffer.concat(this.#chunks), this.#echoes);
      return { kind: "response", durationMs, statusCode, retryAfter, excerpt };
    }
    if (error) {
      const staleSocket = isStaleSocket(error);
      return { kind: "error", durationMs, error: describeFailure(error), staleSocket };
    }

    if (durationMs > this.#timeoutMs + STALL_MS) {
      const message = "This process stalled. The request may or may not have arrived.";
      return { kind: "error", durationMs, error: { kind: "interrupted", message } };
    }

    const missing = this.#controller ? "answer" : "connection";
    const message = `No ${missing} within the timeout of ${formatDuration(this.#timeoutMs)}.`;
    return { kind: "error", durationMs, error: { kind: "timeout", message } };
  }

  #elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }
}
