import type { IncomingMessage } from "node:http";
import { ReknockError } from "../model/errors.ts";
import { GatheredBytes } from "./gathered-bytes.ts";

export interface BodyLimits {
  bytes: number;
  tooLarge(): ReknockError;
  /** In place of the server's own, longer, deadline on a request. */
  deadlineMs?: number;
}

export function readBody(request: IncomingMessage, limits: BodyLimits): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const { deadlineMs } = limits;
    const body = new GatheredBytes();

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
