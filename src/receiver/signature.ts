import { createHash, type KeyObject, verify as verifyEd25519 } from "node:crypto";
import { challengeResponse, keyOf, verify } from "../signing/standard-webhooks.ts";
import type { RequestHeaders } from "./event.ts";

export type Key = { kind: "secret"; secret: string } | PublicKey;

interface PublicKey {
  kind: "public-key";
  publicKey: KeyObject;
  bytes: Uint8Array;
  endpointId: string | null;
}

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
      return matchesPublicKey(key, signed, body);
  }
}

/** The `webhook-challenge-response`. Null for a public key that has no endpoint id. */
export function answerChallenge(key: Key, challenge: string): string | null {
  if (key.kind === "secret") return challengeResponse("v1", keyOf(key.secret), challenge);
  if (key.endpointId === null) return null;

  const endpointKey = Buffer.concat([key.bytes, Buffer.from(`.${key.endpointId}`)]);
  return challengeResponse("v2a", endpointKey, challenge);
}

export function lacksEndpointId(key: Key, signed: SignatureHeaders): boolean {
  return key.kind === "public-key" && !key.endpointId && signaturesOf(signed, "v2a").length > 0;
}

function matchesSecret(secret: string, signed: SignatureHeaders, body: Uint8Array): boolean {
  const headers = {
    "webhook-id": signed.id,
    "webhook-timestamp": String(signed.timestamp),
    "webhook-signature": signed.signatures,
  };
  return verify(headers, body, secret, Date.now(), Infinity).ok;
}

/** `v1a` signs the message. `v2a` signs a hash of the endpoint's id and the message. */
function matchesPublicKey(
  { publicKey, endpointId }: PublicKey,
  signed: SignatureHeaders,
  body: Uint8Array,
): boolean {
  const prefix = `${signed.id}.${signed.timestamp}.`;
  function matches(version: string, contentOf: () => Uint8Array): boolean {
    const signatures = signaturesOf(signed, version);
    if (signatures.length === 0) return false;

    const content = contentOf();
    return signatures.some((signature) => verifyEd25519(null, content, publicKey, signature));
  }

  const message = () => Buffer.concat([Buffer.from(prefix), body]);
  const hash = () => createHash("sha256").update(`${endpointId}.${prefix}`).update(body).digest();
  return matches("v1a", message) || (endpointId !== null && matches("v2a", hash));
}

function signaturesOf({ signatures }: SignatureHeaders, version: string): Buffer[] {
  return signatures
    .split(" ")
    .filter((signature) => signature.startsWith(`${version},`))
    .slice(0, MAX_PUBLIC_KEY_SIGNATURES)
    .map((signature) => Buffer.from(signature.slice(version.length + 1), "base64"));
}
