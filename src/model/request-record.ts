import { createHash } from "node:crypto";
import { type Credentials, mask } from "./mask.ts";

/**
 * What an attempt stores of its request: only what cannot be derived from its event and destination.
 * For an event from the API and one secret, it takes 56 bytes.
 */
export interface RequestRecord {
  /** Names the destination's URL and headers at the time. See `targetHashOf`. */
  targetHash: string;
  /** The version of Reknock, which is in `user-agent`. */
  version: string;
  /** The value of `webhook-signature`. */
  signature: string;
  /** The provider's headers that were signed again for this attempt. */
  renewed?: Record<string, string>;
  /** The headers of the destination's `signing`. */
  signingHeaders?: Record<string, string>;
  /** Set if a transform made the body. */
  transformed?: { contentType: string | null; size: number; hash: string };
  /** Set if the request had an OAuth2 token. */
  hasToken?: true;
  traceparent?: string;
}

/** Stored when no request was built, or its worker stopped before it could report. */
export const UNKNOWN_REQUEST = "";

/** 36 bits, which only have to tell apart the versions of one destination. */
const HASH_LENGTH = 6;

/** Changes when the masked form of a destination's URL or headers does. */
export function targetHashOf(target: Credentials): string {
  const json = JSON.stringify(mask(target));
  return createHash("sha256").update(json).digest("base64url").slice(0, HASH_LENGTH);
}

/** The body itself is not stored. Its hash shows whether a transform still gives the same one. */
export function describeTransformed(body: {
  payload: Uint8Array;
  contentType: string | null;
}): RequestRecord["transformed"] {
  const hash = createHash("sha256").update(body.payload).digest("base64url").slice(0, 16);
  return { contentType: body.contentType, size: body.payload.length, hash };
}

/** Each signature is stored without its `v1,` and its padding, which are always the same. */
export function encodeRequestRecord(record: RequestRecord): string {
  const { targetHash, version, signature } = record;
  const { renewed, signingHeaders, transformed, hasToken, traceparent } = record;
  const line = `${targetHash} ${version} ${signature.replace(/v1,|=/g, "")}`;
  if (!renewed && !signingHeaders && !transformed && !hasToken && !traceparent) return line;
  return `${line}\n${JSON.stringify({ renewed, signingHeaders, transformed, hasToken, traceparent })}`;
}

/** Null for `UNKNOWN_REQUEST`. */
export function decodeRequestRecord(text: string): RequestRecord | null {
  if (text === UNKNOWN_REQUEST) return null;

  const [line = "", rest = "{}"] = text.split("\n");
  const [targetHash = "", version = "", ...digests] = line.split(" ");
  const signature = digests.map((digest) => `v1,${digest}=`).join(" ");
  return { targetHash, version, signature, ...JSON.parse(rest) };
}
