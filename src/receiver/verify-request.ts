import { type ReceivedEvent, type RequestHeaders, receivedEvent } from "./event.ts";
import type { ReceiverResponse } from "./responses.ts";
import * as responses from "./responses.ts";
import {
  answerChallenge,
  isSignedWith,
  type Key,
  lacksEndpointId,
  parseSignatureHeaders,
  type SignatureHeaders,
} from "./signature.ts";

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

/** The request is no event to handle, and gets this response. */
type Rejection = { ok: false; response: ReceiverResponse };

type Verified = { ok: true; event: ReceivedEvent };

/** Turns a request into a verified event. Checks that need no body come first. */
export async function verifyRequest(
  { method, headers, chunks }: IncomingRequest,
  options: VerifyOptions,
): Promise<Verified | Rejection> {
  const { keys, maxBodyBytes } = options;
  if (method !== "POST") return reject(responses.NOT_POST);
  // A challenge fails here too, because the events after it would.
  if (!chunks) return reject(responses.ALREADY_PARSED);

  const head = checkHeaders(headers, keys);
  if (!head.ok) return head;
  if (Number(headers["content-length"]) > maxBodyBytes) {
    return reject(responses.tooLarge(maxBodyBytes));
  }

  const read = await readBody(chunks, maxBodyBytes);
  return read.ok ? checkBody(head.signed, headers, read.body, options) : read;
}

/** A challenge is answered with the first key, signed or not, as Standard Webhooks asks. */
export function checkHeaders(
  headers: RequestHeaders,
  [newestKey]: Key[],
): { ok: true; signed: SignatureHeaders } | Rejection {
  const challenge = headers["webhook-challenge"];
  if (challenge && newestKey) {
    const proof = answerChallenge(newestKey, challenge);
    return reject(proof ? responses.challengeAnswered(proof) : responses.NO_ENDPOINT_ID);
  }

  const signed = parseSignatureHeaders(headers);
  return signed ? { ok: true, signed } : reject(responses.UNSIGNED);
}

export function checkBody(
  signed: SignatureHeaders,
  headers: RequestHeaders,
  body: Uint8Array,
  { keys, toleranceSeconds }: Omit<VerifyOptions, "maxBodyBytes">,
): Verified | Rejection {
  if (!keys.some((key) => isSignedWith(key, signed, body))) {
    const isUncheckable = keys.some((key) => lacksEndpointId(key, signed));
    return reject(isUncheckable ? responses.NO_ENDPOINT_ID : responses.WRONG_SIGNATURE);
  }
  if (Math.abs(Date.now() / 1000 - signed.timestamp) > toleranceSeconds) {
    return reject(responses.staleTimestamp(toleranceSeconds));
  }
  return { ok: true, event: receivedEvent(signed.id, headers, body) };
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
