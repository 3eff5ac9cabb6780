import type { IncomingMessage } from "node:http";
import { ReknockError } from "../model/errors.ts";
import { allocateBytes, freeBytes } from "../model/free-bytes.ts";
import { MEGABYTE } from "../model/size.ts";

export interface BodyLimits {
  bytes: number;
  tooLarge(): ReknockError;
  /** A deadline for the body that is shorter than the server's request timeout. */
  deadlineMs?: number;
}

export function readBody(request: IncomingMessage, limits: BodyLimits): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const { deadlineMs } = limits;
    const announcedBytes = Number(request.headers["content-length"] ?? 0);
    const body = new ChunkBuffer(announcedBytes);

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
    if (announcedBytes > limits.bytes) return fail(limits.tooLarge());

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

/** Room for a whole body is allocated only once this much has arrived, so that it is not free. */
const ALLOCATE_AFTER_BYTES = MEGABYTE;

/**
 * Collects the chunks of a body. Each Buffer has some 400 bytes of overhead, so small chunks are
 * joined as they arrive. Otherwise a body sent byte by byte would take hundreds of times its size.
 * A large body of known size is copied into place as it arrives, so that it is never held twice.
 */
class ChunkBuffer {
  readonly #joined: Buffer[] = [];
  readonly #chunks: Buffer[] = [];
  readonly #announcedBytes: number;
  #whole: Buffer | null = null;
  size = 0;

  /** `announcedBytes` is 0 if the size is unknown. Otherwise no more than that may be added. */
  constructor(announcedBytes = 0) {
    this.#announcedBytes = announcedBytes;
  }

  /** The chunk may be empty afterwards, so any other listener to its stream must come first. */
  add(chunk: Buffer): void {
    if (!this.#whole && this.#announcedBytes > 0 && this.size >= ALLOCATE_AFTER_BYTES) {
      const start = this.take();
      this.#whole = allocateBytes(this.#announcedBytes);
      this.#whole.set(start);
    }

    this.size += chunk.length;
    if (this.#whole) {
      this.#whole.set(chunk, this.size - chunk.length);
      freeBytes(chunk);
    } else {
      this.#keep(chunk);
    }
  }

  #keep(chunk: Buffer): void {
    this.#chunks.push(chunk);
    if (this.#chunks.length === MAX_SEPARATE_CHUNKS) {
      this.#joined.push(Buffer.concat(this.#chunks.splice(0)));
    }
  }

  /** Returns the whole body, and empties the buffer. */
  take(): Buffer {
    const body =
      this.#whole?.subarray(0, this.size) ?? Buffer.concat([...this.#joined, ...this.#chunks]);
    this.discard();
    return body;
  }

  discard(): void {
    this.#whole = null;
    this.#joined.length = 0;
    this.#chunks.length = 0;
  }
}
