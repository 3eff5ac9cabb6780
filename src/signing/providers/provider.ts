import type { Steps } from "../hash-in-steps.ts";
import type { Verification } from "../standard-webhooks.ts";
import type { Fields } from "./fields.ts";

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
export type InboundContent = InboundEventContent | { kind: "handshake"; answer: string };

export interface InboundEventContent {
  kind: "event";
  id: unknown;
  type: unknown;
  /** Names a header, if different events share an id and only that header tells them apart. */
  idScopeHeader?: string;
  /** The provider would show the body of the answer to a person, or act on it. */
  wantsEmptyAnswer?: boolean;
}

/** Names fields of a JSON object, and fields within those. */
export interface FieldNames {
  fields?: Record<string, FieldNames>;
}

export interface Provider {
  /**
   * Left out for a provider that signs nothing. The `problem` of a failure must not quote the
   * request, because it is stored.
   */
  verify?(
    request: Inbound,
    secret: string,
    now: number,
    settings: SourceSettings,
  ): Steps<Verification>;

  /** What `read` needs from a JSON body, or from the JSON in a form's `payload`. */
  bodyFields?: Record<string, FieldNames>;

  read(request: Inbound, fields: Fields, settings: SourceSettings): InboundContent;

  /** For signatures with a timestamp: returns fresh headers. The current secret is the first. */
  renewSignature?(request: Inbound, secrets: string[], now: number): Steps<Record<string, string>>;
}
