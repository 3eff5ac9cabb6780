import { type KeyObject, verify as verifyEd25519 } from "node:crypto";
import { verify } from "../signing/standard-webhooks.ts";
import type { RequestHeaders } from "./event.ts";

export type Key = { kind: "secret"; secret: string } | { kind: "public-key"; publicKey: KeyObject };

/** The values of a request's signature headers, not yet verified. */
export interface Envelope {
  id: string;
  /** Unix seconds. */
  timestamp: number;
  signatures: string;
}

/** Far longer than any sender's ids, and short enough for PostgreSQL to index. */
const MAX_ID_LENGTH = 1000;

/** Each check reads the whole body, and anyone can send a header full of signatures. */
const MAX_PUBLIC_KEY_SIGNATURES = 5;

export function envelopeOf(headers: RequestHeaders): Envelope | null {
  const family = headers["webhook-signature"] ? "webhook" : "svix";
  const id = headers[`${family}-id`];
  const timestamp = headers[`${family}-timestamp`] ?? "";
  const signatures = headers[`${family}-signature`];

  if (!id || id.length > MAX_ID_LENGTH || !signatures || !/^\d{1,15}$/.test(timestamp)) return null;
  return { id, timestamp: Number(timestamp), signatures };
}

/** Does not check the timestamp's age: a late request and a forged one get different responses. */
export function isSignedWith(key: Key, envelope: Envelope, body: Uint8Array): boolean {
  switch (key.kind) {
    case "secret":
      return matchesSecret(key.secret, envelope, body);
    case "public-key":
      return matchesPublicKey(key.publicKey, envelope, body);
  }
}

function matchesSecret(secret: string, envelope: Envelope, body: Uint8Array): boolean {
  const headers = {
    "webhook-id": envelope.id,
    "webhook-timestamp": String(envelope.timestamp),
    "webhook-signature": envelope.signatures,
  };
  return verify(headers, body, secret, Date.now(), Infinity).ok;
}

function matchesPublicKey(publicKey: KeyObject, envelope: Envelope, body: Uint8Array): boolean {
  const content = Buffer.concat([Buffer.from(`${envelope.id}.${envelope.timestamp}.`), body]);
  return envelope.signatures
    .split(" ")
    .filter((signature) => signature.startsWith("v1a,"))
    .slice(0, MAX_PUBLIC_KEY_SIGNATURES)
    .map((signature) => Buffer.from(signature.slice("v1a,".length), "base64"))
    .some((signature) => verifyEd25519(null, content, publicKey, signature));
}
