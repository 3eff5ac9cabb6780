import type { IncomingMessage } from "node:http";
import { ReknockError } from "../model/errors.ts";

export interface BodyLimits {
  bytes: number;
  tooLarge(): ReknockError;
  /** A deadline for the body that is shorter than the server's request timeout. */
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
    // The sender may have disconnected while its key or its source was looked up.
    if (request.destroyed) return fail(incompleteBody());
    if (Number(request.headers["content-length"]) > limits.bytes) return fail(limits.tooLarge());

    request.on("data", keep);
    request.on("error", (error) => fail(error instanceof ReknockError ? error : incompleteBody()));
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

function incompleteBody(): ReknockError {
  return new ReknockError("invalid_request", "The body did not arrive whole. Send it again.");
}

const MAX_SEPARATE_CHUNKS = 1024;

/**
 * Collects the chunks of a body. Each Buffer has some 400 bytes of overhead, so small chunks are
 * joined as they arrive. Otherwise a body sent byte by byte would take hundreds of times its size.
 */
export class ChunkBuffer {
  readonly #joined: Buffer[] = [];
  readonly #chunks: Buffer[] = [];
  size = 0;

  add(chunk: Buffer): void {
    this.size += chunk.length;
    this.#chunks.push(chunk);
    if (this.#chunks.length === MAX_SEPARATE_CHUNKS) {
      this.#joined.push(Buffer.concat(this.#chunks.splice(0)));
    }
  }

  /** Returns the whole body, and empties the buffer. */
  take(): Buffer {
    return Buffer.concat([...this.#joined.splice(0), ...this.#chunks.splice(0)]);
  }

  discard(): void {
    this.#joined.length = 0;
    this.#chunks.length = 0;
  }
}
