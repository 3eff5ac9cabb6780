import type { IncomingMessage } from "node:http";
import { ReknockError } from "../model/errors.ts";

export interface BodyLimits {
  bytes: number;
  tooLarge(): ReknockError;
  /** In place of the server's own, longer, deadline on a request. */
  deadlineMs?: number;
}

export function readBody(request: IncomingMessage, limits: BodyLimits): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const { deadlineMs } = limits;
    const body = new ChunkBuffer();

    function keep(chunk: Buffer): void {
      body.add(chunk);
      if (body.size > limits.bytes) fail(limits.tooLarge());
    }
    function fail(error: ReknockError): void {
      clearTimeout(deadline);
      request.off("data", keep);
      body.discard();
      reject(error);
    }

    const deadline = deadlineMs && setTimeout(() => fail(tooSlow(deadlineMs)), deadlineMs);
    // The sender may have hung up while its key or its source was looked up.
    if (request.destroyed) return fail(cutShort());
    if (Number(request.headers["content-length"]) > limits.bytes) return fail(limits.tooLarge());

    request.on("data", keep);
    request.on("error", (error) => fail(error instanceof ReknockError ? error : cutShort()));
    request.on("end", () => {
      clearTimeout(deadline);
      resolve(body.take());
    });
  });
}

function tooSlow(deadlineMs: number): ReknockError {
  const message = `The body did not arrive within ${deadlineMs / 1000} seconds. Send it again.`;
  return new ReknockError("too_slow", message);
}

function cutShort(): ReknockError {
  return new ReknockError("invalid_request", "The body did not arrive whole. Send it again.");
}

const MAX_SEPARATE_CHUNKS = 1024;

/**
 * A body as it arrives. Each buffer costs some 400 bytes besides its contents, so a body that is
 * sent a byte at a time would take hundreds of times its size if its pieces were kept apart.
 */
export class ChunkBuffer {
  readonly #joined: Buffer[] = [];
  readonly #loose: Buffer[] = [];
  size = 0;

  add(piece: Buffer): void {
    this.size += piece.length;
    this.#loose.push(piece);
    if (this.#loose.length === MAX_SEPARATE_CHUNKS) {
      this.#joined.push(Buffer.concat(this.#loose.splice(0)));
    }
  }

  /** Hands over all of it, and keeps nothing. */
  take(): Buffer {
    return Buffer.concat([...this.#joined.splice(0), ...this.#loose.splice(0)]);
  }

  discard(): void {
    this.#joined.length = 0;
    this.#loose.length = 0;
  }
}
