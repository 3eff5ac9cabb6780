import { formatDuration } from "../model/duration.ts";
import type { ErrorKind, HttpResult, Truncation } from "../policy/classification.ts";
import type { Connection, ConnectionListener } from "./connection.ts";
import type { ConnectionPool } from "./connection-pool.ts";
import { Opening } from "./connector.ts";
import { describeFailure } from "./network-errors.ts";
import type { HttpRequest } from "./request.ts";
import { excerptOf } from "./response-excerpt.ts";
import { ResponseParser } from "./response-parser.ts";
import { type Shortage, shortageOf } from "./shortages.ts";

/** Why a round trip ended. "over" means that the response ended, or the connection did. */
type Ending = "over" | "deadline" | { error: unknown };

/** A timeout that fires this much too late means that this process stalled, not the receiver. */
const STALL_MS = 1000;

/**
 * Sends one request and reads its response, under one deadline from the lookup to the last byte.
 * It reports exactly once: a result, or the shortage that kept the request from being made.
 */
class RoundTrip implements ConnectionListener {
  readonly #startedAt: number;
  readonly #response = new ResponseParser();
  readonly #pool: ConnectionPool;
  readonly #request: HttpRequest;
  readonly #report: (outcome: HttpResult | Shortage) => void;
  readonly #deadline: NodeJS.Timeout;
  #opening: Opening | null = null;
  #connection: Connection | null = null;
  #hasReceivedData = false;
  #hasReceiverClosed = false;
  #isFinished = false;

  constructor(
    pool: ConnectionPool,
    request: HttpRequest,
    startedAt: number,
    report: (outcome: HttpResult | Shortage) => void,
  ) {
    this.#pool = pool;
    this.#request = request;
    this.#startedAt = startedAt;
    this.#report = report;
    // Timers run before sockets are read, so give a response that is waiting its turn first.
    this.#deadline = setTimeout(
      () => setImmediate(() => this.#finish("deadline")),
      // Whole milliseconds, because Node keeps one list of timers for each duration.
      Math.max(0, request.timeoutMs - Math.floor(this.#elapsedMs())),
    );
  }

  start(): void {
    const idle = this.#pool.takeIdle(this.#request.route);
    if (idle) this.#send(idle);
    else this.#openAndSend().catch((error) => this.#finish({ error }));
  }

  onData(data: Buffer): void {
    this.#hasReceivedData = true;
    this.#response.push(data);
    this.#finishIfOver();
  }

  onWritten(): void {
    this.#finishIfOver();
  }

  onEnd(): void {
    this.#hasReceiverClosed = true;
    this.#response.end();
    this.#finishIfOver();
  }

  onClose(error?: Error): void {
    this.#finish(error ? { error } : "over");
  }

  async #openAndSend(): Promise<void> {
    this.#opening = new Opening();
    const connection = await this.#pool.open(this.#request.route, this.#opening);
    this.#opening = null;
    this.#send(connection);
  }

  #send(connection: Connection): void {
    // After a stall the deadline may have passed, and the lease with it.
    if (this.#elapsedMs() >= this.#request.timeoutMs) this.#finish("deadline");
    if (this.#isFinished) {
      connection.destroy();
      return;
    }
    this.#connection = connection;
    connection.send(this.#request.head, this.#request.body, this);
  }

  /** A receiver that says 2xx early may still be reading, so it gets the rest of the body. */
  #finishIfOver(): void {
    const { isOver, statusCode } = this.#response;
    const isOwedBody = this.#connection?.isWriting && statusCode !== null && statusCode < 300;
    if ((isOver || this.#hasReceiverClosed) && !isOwedBody) this.#finish("over");
  }

  #finish(ending: Ending): void {
    if (this.#isFinished) return;
    this.#isFinished = true;

    clearTimeout(this.#deadline);
    this.#opening?.abort();
    this.#response.end();
    this.#releaseConnection();
    this.#report(this.#outcomeOf(ending));
  }

  #releaseConnection(): void {
    const connection = this.#connection;
    if (!connection) return;

    connection.detach();
    if (this.#response.allowsReuse && connection.isIntact) {
      this.#pool.keep(connection, this.#response.headers.valuesOf("keep-alive").join());
    } else {
      connection.destroy();
    }
  }

  /** Once a final status has been read it is the result, whatever went wrong after it. */
  #outcomeOf(ending: Ending): HttpResult | Shortage {
    const { statusCode, headers, body, isOver } = this.#response;
    if (statusCode !== null) {
      const excerpt = excerptOf(headers.list, Buffer.concat(body), this.#request.secrets);
      return {
        kind: "response",
        durationMs: Math.round(this.#elapsedMs()),
        statusCode,
        retryAfter: headers.valuesOf("retry-after"),
        headersJson: excerpt.headersJson,
        body: excerpt.body,
        truncated: excerpt.isTooLong ? "too-long" : this.#truncation(ending),
        request: this.#request.record,
      };
    }

    if (isOver) return this.#failure("protocol", "The answer has no final HTTP status line.");
    if (ending === "deadline") return this.#timeout();
    if (ending === "over") {
      return this.#failure("reset", "The receiver closed the connection without an answer.");
    }

    // A request that was written in full counts as an attempt, even if a shortage then ended it.
    const mayHaveArrived = this.#connection?.isWriting === false;
    const { error, message } = describeFailure(ending.error);
    return (mayHaveArrived ? null : shortageOf(ending.error)) ?? this.#failure(error, message);
  }

  #truncation(ending: Ending): Truncation | undefined {
    const { isComplete, endsAtClose, isOver } = this.#response;
    if (isComplete || (endsAtClose && this.#hasReceiverClosed)) return undefined;
    if (isOver) return "malformed";
    return ending === "deadline" ? "timeout" : "closed";
  }

  #timeout(): HttpResult {
    const { timeoutMs } = this.#request;
    if (this.#elapsedMs() > timeoutMs + STALL_MS) {
      const message = "This process stalled. The request may or may not have arrived.";
      return this.#failure("interrupted", message);
    }

    if (this.#opening?.isWaitingForProxy) {
      const message = `The egress proxy gave no connection within ${formatDuration(timeoutMs)}.`;
      return this.#failure("proxy", message);
    }

    const missing = this.#connection ? "answer" : "connection";
    const message = `No ${missing} within the timeout of ${formatDuration(timeoutMs)}.`;
    return this.#failure("timeout", message);
  }

  #failure(error: ErrorKind, message: string): HttpResult {
    const isReused = (this.#connection?.requestCount ?? 0) > 1;
    const staleSocket = error === "reset" && isReused && !this.#hasReceivedData;
    const durationMs = Math.round(this.#elapsedMs());
    const request = this.#request.record;
    return { kind: "error", durationMs, error, message, staleSocket, request };
  }

  #elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }
}

/** `startedAt` is when the request's timeout began, on `performance.now()`. */
export function roundTrip(
  pool: ConnectionPool,
  request: HttpRequest,
  startedAt: number,
): Promise<HttpResult | Shortage> {
  if (pool.isFull) return Promise.resolve("descriptors");
  return new Promise((report) => new RoundTrip(pool, request, startedAt, report).start());
}
