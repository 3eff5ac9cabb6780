import type { Dispatcher } from "undici";
import { formatDuration } from "../model/duration.ts";
import { MASK } from "../model/mask.ts";
import type { HttpResult } from "../policy/classification.ts";
import { describeFailure, isStaleSocket } from "./network-errors.ts";

type Controller = Dispatcher.DispatchController;

const ABORTED = new Error("The attempt is over.");

/** A timeout that fires this much too late means that this process stalled, not the receiver. */
const STALL_MS = 1000;

/**
 * Reads the response to one request, and reports exactly one result. The timeout covers the whole
 * request: undici's own timeouts are idle timers, which a slow trickle of bytes never triggers.
 */
export class ResponseReader implements Dispatcher.DispatchHandler {
  readonly #startedAt = performance.now();
  readonly #timeoutMs: number;
  readonly #secrets: string[];
  readonly #onResult: (result: HttpResult) => void;
  readonly #deadline: NodeJS.Timeout;
  readonly #chunks: Buffer[] = [];
  #bytesRead = 0;
  #controller: Controller | null = null;
  #head: { statusCode: number; headers: ResponseHeaders } | null = null;
  #isOver = false;

  constructor(timeoutMs: number, secrets: string[], onResult: (result: HttpResult) => void) {
    this.#timeoutMs = timeoutMs;
    this.#secrets = secrets;
    this.#onResult = onResult;
    this.#deadline = setTimeout(() => this.#onDeadline(), timeoutMs);
  }

  /**
   * Called just before the first byte is sent. After a stall, the deadline may already have passed.
   */
  onRequestStart(controller: Controller): void {
    this.#controller = controller;
    if (this.#isOver || this.#elapsedMs() >= this.#timeoutMs) this.#abort();
  }

  onResponseStart(_: Controller, statusCode: number, headers: ResponseHeaders): void {
    if (statusCode >= 200) this.#head = { statusCode, headers };
  }

  onResponseData(_: Controller, chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#bytesRead += chunk.length;
    if (this.#bytesRead > MAX_BYTES_READ) this.#abort();
  }

  onResponseEnd(): void {
    this.#finish();
  }

  onResponseError(_: Controller | null, error: Error): void {
    this.#finish(error);
  }

  /** Checks for a response first. Timers run before sockets are read, so one may be waiting. */
  #onDeadline(): void {
    setImmediate(() => {
      if (!this.#isOver) this.#abort();
    });
  }

  #abort(): void {
    this.#finish();
    this.#controller?.abort(ABORTED);
  }

  #finish(error?: Error): void {
    if (this.#isOver) return;
    this.#isOver = true;
    clearTimeout(this.#deadline);
    this.#onResult(this.#toResult(error));
  }

  /** Once a status has arrived it is the result, even if reading the body then fails. */
  #toResult(error?: Error): HttpResult {
    const durationMs = Math.round(this.#elapsedMs());
    if (this.#head) {
      const { statusCode, headers } = this.#head;
      const retryAfter = valuesOf(headers["retry-after"]);
      const excerpt = excerptOf(headers, Buffer.concat(this.#chunks), this.#secrets);
      return { kind: "response", durationMs, statusCode, retryAfter, ...excerpt };
    }
    if (error) {
      const staleSocket = isStaleSocket(error);
      return { kind: "error", durationMs, ...describeFailure(error), staleSocket };
    }

    if (durationMs > this.#timeoutMs + STALL_MS) {
      const message = "This process stalled. The request may or may not have arrived.";
      return { kind: "error", durationMs, error: "interrupted", message };
    }

    const missing = this.#controller ? "answer" : "connection";
    const message = `No ${missing} within the timeout of ${formatDuration(this.#timeoutMs)}.`;
    return { kind: "error", durationMs, error: "timeout", message };
  }

  #elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }
}

export type ResponseHeaders = Record<string, string | string[] | undefined>;

const KEPT_BYTES = 8 * 1024;

/** More is read than is kept, so that a secret which spans the cut-off is still masked. */
export const MAX_BYTES_READ = 2 * KEPT_BYTES;

/** Shorter values are not masked, because they would match ordinary text. */
const MIN_SECRET_LENGTH = 6;

/** Each way in which a receiver might echo these secret values in its response. */
export function secretForms(confidential: string[]): string[] {
  return confidential.flatMap(formsOf).filter(({ length }) => length >= MIN_SECRET_LENGTH);
}

/** What the history keeps of a response: its start, with `secrets` masked. */
export function excerptOf(headers: ResponseHeaders, body: Buffer, secrets: string[]) {
  const mask = (text: string) =>
    secrets.reduce(
      (rest, echo) => (rest.includes(echo) ? rest.replaceAll(echo, MASK) : rest),
      text,
    );

  const masked: Record<string, string> = {};
  for (const [name, value] of Object.entries(headers)) {
    masked[name] = name === "set-cookie" ? MASK : mask(valuesOf(value).join(", "));
  }
  return {
    headersJson: JSON.stringify(masked),
    body: truncate(mask(body.toString("utf8", 0, MAX_BYTES_READ))),
  };
}

export function valuesOf(header: ResponseHeaders[string]): string[] {
  return typeof header === "string" ? [header] : (header ?? []);
}

/**
 * A value and its token after a scheme such as "Bearer", each plain, JSON-escaped and URL-encoded.
 */
function formsOf(value: string): string[] {
  const token = value.slice(value.indexOf(" ") + 1);
  const forms = [value, token].flatMap((text) => [
    text,
    JSON.stringify(text).slice(1, -1),
    encodeURIComponent(text),
  ]);
  return [...new Set(forms)];
}

function truncate(text: string): string {
  if (Buffer.byteLength(text) <= KEPT_BYTES) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(KEPT_BYTES)).read);
}
