import type { Verification } from "../standard-webhooks.ts";

/** A provider's request as it arrived. Header names are in lower case. */
export interface Inbound {
  headers: Record<string, string>;
  body: Uint8Array;
}

export interface HmacScheme {
  header: string;
  hash: "sha1" | "sha256" | "sha512";
  encoding: "hex" | "base64" | "base64url";
  idHeader?: string;
  typeHeader?: string;
}

/** What a source has been set up with. */
export interface Terms {
  toleranceSeconds: number;
  hmac: HmacScheme;
}

/** What a verified request turns out to be. An id or a type that is not text counts as none. */
export type Reading =
  { kind: "event"; id: unknown; type: unknown } | { kind: "handshake"; answer: string };

export interface Provider {
  /** A problem never quotes the request, because it is stored. */
  verify(request: Inbound, secret: string, now: number, terms: Terms): Verification;

  read(request: Inbound, terms: Terms): Reading;

  /** For a signature that goes stale: the headers of a fresh one. The current secret is first. */
  signAgain?(request: Inbound, secrets: string[], now: number): Record<string, string>;
}
