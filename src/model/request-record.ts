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

/** Each signature is stored without its `v1,` and its padding, which are always the same. */
export function encodeRequestRecord(record: RequestRecord): string {
  const { targetHash, version, signature, renewed } = record;
  const line = `${targetHash} ${version} ${signature.replace(/v1,|=/g, "")}`;
  return renewed ? `${line}\n${JSON.stringify(renewed)}` : line;
}

/** Null for `UNKNOWN_REQUEST`. */
export function decodeRequestRecord(text: string): RequestRecord | null {
  if (text === UNKNOWN_REQUEST) return null;

  const [line = "", renewed] = text.split("\n");
  const [targetHash = "", version = "", ...digests] = line.split(" ");
  const signature = digests.map((digest) => `v1,${digest}=`).join(" ");
  return { targetHash, version, signature, renewed: renewed ? JSON.parse(renewed) : undefined };
}
