import { type ReceivedEvent, type RequestHeaders, receivedEvent } from "./event.ts";
import type { ReceiverResponse } from "./responses.ts";
import * as responses from "./responses.ts";
import { isSignedWith, type Key, parseSignatureHeaders } from "./signature.ts";

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** A request from either kind of server: `node:http` or Fetch-style. */
export interface IncomingRequest {
  method: string | undefined;
  headers: RequestHeaders;
  /** Null if something else has read the body. */
  chunks: Chunks | null;
}

interface VerifyOptions {
  keys: Key[];
  toleranceSeconds: number;
  maxBodyBytes: number;
}

type Rejection = { ok: false; response: ReceiverResponse };

/** Turns a request into a verified event. Checks that need no body come first. */
export async function verifyRequest(
  { method, headers, chunks }: IncomingRequest,
  { keys, toleranceSeconds, maxBodyBytes }: VerifyOptions,
): Promise<{ ok: true; event: ReceivedEvent } | Rejection> {
  if (method !== "POST") return reject(responses.NOT_POST);
  if (!chunks) return reject(responses.ALREADY_PARSED);

  const signed = parseSignatureHeaders(headers);
  if (!signed) return reject(responses.UNSIGNED);
  if (Number(headers["content-length"]) > maxBodyBytes) {
    return reject(responses.tooLarge(maxBodyBytes));
  }

  const read = await readBody(chunks, maxBodyBytes);
  if (!read.ok) return read;

  if (!keys.some((key) => isSignedWith(key, signed, read.body))) {
    return reject(responses.WRONG_SIGNATURE);
  }
  if (Math.abs(Date.now() / 1000 - signed.timestamp) > toleranceSeconds) {
    return reject(responses.staleTimestamp(toleranceSeconds));
  }
  return { ok: true, event: receivedEvent(signed.id, headers, read.body) };
}

async function readBody(
  chunks: Chunks,
  maxBodyBytes: number,
): Promise<{ ok: true; body: Uint8Array } | Rejection> {
  const kept: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > maxBodyBytes) return reject(responses.tooLarge(maxBodyBytes));
      kept.push(chunk);
    }
  } catch {
    return reject(responses.INCOMPLETE_BODY);
  }
  return { ok: true, body: Buffer.concat(kept) };
}

function reject(response: ReceiverResponse): Rejection {
  return { ok: false, response };
}
