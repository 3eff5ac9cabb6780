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

/** The source's settings that a provider needs. */
export interface SourceSettings {
  toleranceSeconds: number;
  hmac: HmacScheme;
}

/** What a verified request contains. An id or a type that is not text is ignored. */
export type InboundContent =
  { kind: "event"; id: unknown; type: unknown } | { kind: "handshake"; answer: string };

export interface Provider {
  /** The `problem` of a failure must not quote the request, because it is stored. */
  verify(request: Inbound, secret: string, now: number, settings: SourceSettings): Verification;

  read(request: Inbound, settings: SourceSettings): InboundContent;

  /** For signatures with a timestamp: returns fresh headers. The current secret is the first. */
  renewSignature?(request: Inbound, secrets: string[], now: number): Record<string, string>;
}
