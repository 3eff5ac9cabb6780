import type { Answer } from "./answers.ts";
import * as answers from "./answers.ts";
import { type ReceivedEvent, type RequestHeaders, receivedEvent } from "./event.ts";
import { envelopeOf, isSignedWith, type Key } from "./signature.ts";

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** A request from either kind of server: `node:http` or Fetch-style. */
export interface Arrival {
  method: string | undefined;
  headers: RequestHeaders;
  /** Null if something else has read the body. */
  chunks: Chunks | null;
}

interface Rules {
  keys: Key[];
  toleranceSeconds: number;
  maxBodyBytes: number;
}

type Refusal = { ok: false; answer: Answer };

/** Turns a request into a verified event. Checks that need no body come first. */
export async function admit(
  { method, headers, chunks }: Arrival,
  { keys, toleranceSeconds, maxBodyBytes }: Rules,
): Promise<{ ok: true; event: ReceivedEvent } | Refusal> {
  if (method !== "POST") return refuse(answers.NOT_POST);
  if (!chunks) return refuse(answers.ALREADY_PARSED);

  const envelope = envelopeOf(headers);
  if (!envelope) return refuse(answers.UNSIGNED);
  if (Number(headers["content-length"]) > maxBodyBytes) {
    return refuse(answers.tooLarge(maxBodyBytes));
  }

  const read = await readBody(chunks, maxBodyBytes);
  if (!read.ok) return read;

  if (!keys.some((key) => isSignedWith(key, envelope, read.body))) {
    return refuse(answers.WRONG_SIGNATURE);
  }
  if (Math.abs(Date.now() / 1000 - envelope.timestamp) > toleranceSeconds) {
    return refuse(answers.stale(toleranceSeconds));
  }
  return { ok: true, event: receivedEvent(envelope.id, headers, read.body) };
}

async function readBody(
  chunks: Chunks,
  maxBodyBytes: number,
): Promise<{ ok: true; body: Uint8Array } | Refusal> {
  const kept: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > maxBodyBytes) return refuse(answers.tooLarge(maxBodyBytes));
      kept.push(chunk);
    }
  } catch {
    return refuse(answers.CUT_SHORT);
  }
  return { ok: true, body: Buffer.concat(kept) };
}

function refuse(answer: Answer): Refusal {
  return { ok: false, answer };
}
