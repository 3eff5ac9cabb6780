import { type KeyObject, verify as verifyEd25519 } from "node:crypto";
import { verify } from "../signing/standard-webhooks.ts";
import type { RequestHeaders } from "./event.ts";

export type Key = { kind: "secret"; secret: string } | { kind: "public-key"; publicKey: KeyObject };

/** The values of a request's signature headers, not yet verified. */
export interface SignatureHeaders {
  id: string;
  /** Unix seconds. */
  timestamp: number;
  signatures: string;
}

/** Far longer than any sender's ids, and short enough for PostgreSQL to index. */
const MAX_ID_LENGTH = 1000;

/** Each check reads the whole body, and anyone can send a header full of signatures. */
const MAX_PUBLIC_KEY_SIGNATURES = 5;

export function parseSignatureHeaders(headers: RequestHeaders): SignatureHeaders | null {
  const prefix = headers["webhook-signature"] ? "webhook" : "svix";
  const id = headers[`${prefix}-id`];
  const timestamp = headers[`${prefix}-timestamp`] ?? "";
  const signatures = headers[`${prefix}-signature`];

  if (!id || id.length > MAX_ID_LENGTH || !signatures || !/^\d{1,15}$/.test(timestamp)) return null;
  return { id, timestamp: Number(timestamp), signatures };
}

/** Does not check the timestamp's age: a late request and a forged one get different responses. */
export function isSignedWith(key: Key, signed: SignatureHeaders, body: Uint8Array): boolean {
  switch (key.kind) {
    case "secret":
      return matchesSecret(key.secret, signed, body);
    case "public-key":
      return matchesPublicKey(key.publicKey, signed, body);
  }
}

function matchesSecret(secret: string, signed: SignatureHeaders, body: Uint8Array): boolean {
  const headers = {
    "webhook-id": signed.id,
    "webhook-timestamp": String(signed.timestamp),
    "webhook-signature": signed.signatures,
  };
  return verify(headers, body, secret, Date.now(), Infinity).ok;
}

function matchesPublicKey(
  publicKey: KeyObject,
  signed: SignatureHeaders,
  body: Uint8Array,
): boolean {
  const content = Buffer.concat([Buffer.from(`${signed.id}.${signed.timestamp}.`), body]);
  return signed.signatures
    .split(" ")
    .filter((signature) => signature.startsWith("v1a,"))
    .slice(0, MAX_PUBLIC_KEY_SIGNATURES)
    .map((signature) => Buffer.from(signature.slice("v1a,".length), "base64"))
    .some((signature) => verifyEd25519(null, content, publicKey, signature));
}
