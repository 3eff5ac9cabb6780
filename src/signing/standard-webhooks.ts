import { createHmac, type Hmac, randomBytes, timingSafeEqual } from "node:crypto";

const PREFIX = "whsec_";
const TOLERANCE_SECONDS = 300;

export interface Message {
  id: string;
  /** Unix seconds. */
  timestamp: number;
  body: Uint8Array;
}

export type Verification = { ok: true } | { ok: false; problem: string };

export function newSecret(): string {
  return PREFIX + randomBytes(32).toString("base64");
}

/** The three Standard Webhooks headers, with one signature for each secret. */
export function signedHeaders(message: Message, secrets: string[]): Record<string, string> {
  const digests = secrets.map((secret) => digestOf(message, secret));
  return toHeaders(message, digests);
}

export function verify(
  headers: Record<string, string | string[] | undefined>,
  body: Uint8Array,
  secret: string,
  now: number,
  toleranceSeconds = TOLERANCE_SECONDS,
): Verification {
  const given = readHeaders(headers, now, toleranceSeconds);
  if (!given.ok) return given;
  return compareSignatures(given.signatures, digestOf({ ...given, body }, secret));
}

export function toHeaders({ id, timestamp }: Message, digests: Buffer[]): Record<string, string> {
  return {
    "webhook-id": id,
    "webhook-timestamp": String(timestamp),
    "webhook-signature": digests.map(toSignature).join(" "),
  };
}

/** The same headers under the names that Svix gives them. */
export function asSvixHeaders(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.replace("webhook", "svix"), value]),
  );
}

/** Reads the three headers, and checks the timestamp. */
function readHeaders(
  headers: Record<string, string | string[] | undefined>,
  now: number,
  toleranceSeconds: number,
):
  | { ok: true; id: string; timestamp: number; signatures: string }
  | { ok: false; problem: string } {
  const { "webhook-id": id, "webhook-signature": signatures } = headers;
  const timestamp = Number(headers["webhook-timestamp"]);
  if (typeof id !== "string" || typeof signatures !== "string" || !Number.isInteger(timestamp)) {
    return { ok: false, problem: "webhook-id, webhook-timestamp or webhook-signature is missing" };
  }
  if (Math.abs(now / 1000 - timestamp) > toleranceSeconds) {
    const problem = `webhook-timestamp is over ${toleranceSeconds} seconds from this clock`;
    return { ok: false, problem };
  }

  return { ok: true, id, timestamp, signatures };
}

function compareSignatures(signatures: string, digest: Buffer): Verification {
  const expected = Buffer.from(toSignature(digest));
  const matches = signatures
    .split(" ")
    .map((signature) => Buffer.from(signature))
    .some((given) => given.length === expected.length && timingSafeEqual(given, expected));
  return matches ? { ok: true } : { ok: false, problem: "no signature matches the secret" };
}

/** An HMAC of everything that is signed before the body. */
export function startSignature({ id, timestamp }: Omit<Message, "body">, secret: string): Hmac {
  return createHmac("sha256", keyOf(secret)).update(`${id}.${timestamp}.`);
}

export function keyOf(secret: string): Buffer {
  return Buffer.from(secret.slice(PREFIX.length), "base64");
}

/**
 * The `webhook-challenge-response` that proves to a sender that this endpoint has its key. It is
 * made with a derived key, so it signs no webhook and may be given to anyone who asks.
 */
export function challengeResponse(
  version: "v1" | "v2a",
  key: Uint8Array,
  challenge: string,
): string {
  const derivedKey = createHmac("sha256", key).update("wev-v1").digest();
  return `${version},${createHmac("sha256", derivedKey).update(challenge).digest("base64")}`;
}

function digestOf(message: Message, secret: string): Buffer {
  return startSignature(message, secret).update(message.body).digest();
}

function toSignature(digest: Buffer): string {
  return `v1,${digest.toString("base64")}`;
}
