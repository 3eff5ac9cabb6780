import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";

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
  return {
    "webhook-id": message.id,
    "webhook-timestamp": String(message.timestamp),
    "webhook-signature": secrets.map((secret) => sign(message, secret)).join(" "),
  };
}

export function verify(
  headers: Record<string, string | string[] | undefined>,
  body: Uint8Array,
  secret: string,
  now: number,
  toleranceSeconds = TOLERANCE_SECONDS,
): Verification {
  const { "webhook-id": id, "webhook-signature": signatures } = headers;
  const timestamp = Number(headers["webhook-timestamp"]);
  if (typeof id !== "string" || typeof signatures !== "string" || !Number.isInteger(timestamp)) {
    return { ok: false, problem: "webhook-id, webhook-timestamp or webhook-signature is missing" };
  }
  if (Math.abs(now / 1000 - timestamp) > toleranceSeconds) {
    const problem = `webhook-timestamp is over ${toleranceSeconds} seconds from this clock`;
    return { ok: false, problem };
  }

  const expected = Buffer.from(sign({ id, timestamp, body }, secret));
  const matches = signatures
    .split(" ")
    .map((signature) => Buffer.from(signature))
    .some((given) => given.length === expected.length && timingSafeEqual(given, expected));
  return matches ? { ok: true } : { ok: false, problem: "no signature matches the secret" };
}

function sign({ id, timestamp, body }: Message, secret: string): string {
  const key = Buffer.from(secret.slice(PREFIX.length), "base64");
  const hmac = createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body);
  return `v1,${hmac.digest("base64")}`;
}
