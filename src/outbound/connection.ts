import type { Socket } from "node:net";
import { codeOf } from "../model/errors.ts";

/** What a connection tells the request that is using it. */
export interface ConnectionListener {
  onData(data: Buffer): void;
  onWritten(): void;
  /** The receiver will send no more, though it may still be reading. */
  onEnd(): void;
  onClose(error?: Error): void;
}

type WriteCallback = (error?: Error | null) => void;

/** A socket that carries one request at a time. Anything that arrives between two closes it. */
export class Connection {
  readonly routeKey: string;
  requestCount = 0;
  isWriting = false;

  readonly #socket: Socket;
  readonly #onDestroy: (connection: Connection) => void;
  #listener: ConnectionListener | null = null;
  #hasWriteFailed = false;

  constructor(socket: Socket, routeKey: string, onDestroy: (connection: Connection) => void) {
    this.routeKey = routeKey;
    this.#socket = socket;
    this.#onDestroy = onDestroy;

    socket.on("data", (data) => (this.#listener ? this.#listener.onData(data) : this.destroy()));
    socket.on("end", () => (this.#listener ? this.#listener.onEnd() : this.destroy()));
    socket.on("error", (error) => this.destroy(error));
    socket.on("close", () => this.destroy());
    this.#keepReadingAfterFailedWrite();
  }

  /** Whether the whole request went out, and both directions are still open. */
  get isIntact(): boolean {
    const { writable, readable } = this.#socket;
    return writable && readable && !this.isWriting && !this.#hasWriteFailed;
  }

  send(head: string, body: Uint8Array, listener: ConnectionListener): void {
    this.#listener = listener;
    this.requestCount += 1;
    this.isWriting = true;

    this.#socket.cork();
    this.#socket.write(head, "latin1");
    this.#socket.write(body, (error) => {
      if (error) return;
      this.isWriting = false;
      this.#listener?.onWritten();
    });
    this.#socket.uncork();
  }

  detach(): void {
    this.#listener = null;
  }

  destroy(error?: Error): void {
    const listener = this.#listener;
    this.detach();
    this.#socket.destroy();
    this.#onDestroy(this);
    listener?.onClose(error);
  }

  /**
   * A receiver that refuses a large body often answers and closes at once. The write then fails,
   * and Node would destroy the socket with the answer unread. Reading also reports the close.
   */
  #keepReadingAfterFailedWrite(): void {
    const socket = this.#socket;
    const writev = socket._writev?.bind(socket);
    if (!writev) return;

    socket._writev = (chunks, done: WriteCallback) =>
      writev(chunks, (error) => {
        if (error) this.#hasWriteFailed = true;
        done(/^(EPIPE|ECONNRESET)$/.test(codeOf(error)) ? null : error);
      });
  }
}
