import type { Steps } from "../hash-in-steps.ts";
import type { HmacRecipe } from "../hmac-scheme.ts";

/** A provider's request as it arrived. Header names are in lower case. */
export interface Inbound {
  method: string;
  /** The URL that the sender called, without its query. Several, if the gateway has to guess. */
  urls: string[];
  /** The query string, without its "?". */
  query: string | null;
  headers: Record<string, string>;
  body: Uint8Array;
}

/** A stored request on its way to a destination. */
export interface Outbound extends Pick<Inbound, "headers" | "body"> {
  url: string;
  contentType: string | null;
}

export interface HmacScheme extends HmacRecipe {
  header: string;
  timestampHeader?: string;
  idHeader?: string;
  typeHeader?: string;
}

/** The source's settings that a provider needs. */
export interface SourceSettings {
  hmac: HmacScheme | null;
  token: { header?: string; query?: string } | null;
}

/** Texts and numbers of a request's body, by their dotted paths. */
export type Fields = Record<string, string | undefined>;

/** What a request is checked against. */
export interface Expectation extends SourceSettings {
  secret: string;
  now: number;
  toleranceSeconds: number;
  /** Those that `signaturePaths` names. */
  fields: Fields;
}

/** Why a request is refused. */
export interface Problem {
  check: "missing" | "mismatch" | "timestamp" | "content";
  /** Says what failed and what to look at. It must not quote the request, because it is stored. */
  text: string;
}

/** A 200 that a provider expects in place of the gateway's receipt. */
export interface Answer {
  headers?: Record<string, string>;
  body?: string;
}

/** What a verified request contains. */
export type InboundContent = InboundEventContent | { kind: "handshake"; answer: Answer };

export interface InboundEventContent {
  kind: "event";
  id: string | undefined;
  type: string | undefined;
  /** Names a header, if different events share an id and only that header tells them apart. */
  idScopeHeader?: string;
  /** Set if the provider would show the answer to a person, or act on it. */
  answer?: Answer;
  /** Set if the signature covers only this value and not the body. It may be used for one body. */
  nonce?: string;
}

export interface Provider {
  /** Answers a request that only checks the endpoint, and needs no signature. Otherwise null. */
  handshake?(
    request: Inbound,
    secrets: { secret: string; verifyToken: string | null },
  ): Answer | Problem | null;

  /** Whether a GET carries an event. Its query is then stored as a form. */
  isEventByGet?(request: Inbound): boolean;

  /** What `verify` needs from the body. */
  signaturePaths?: string[];

  /** Left out for a provider that signs nothing. Null if the request passes. */
  verify?(request: Inbound, expectation: Expectation): Steps<Problem | null>;

  /** The `WWW-Authenticate` of a refusal, for senders that give credentials only when asked. */
  authenticate?: string;

  /** What `read` needs from the body. */
  paths?: string[];

  read(request: Inbound, fields: Fields, settings: SourceSettings): InboundContent;

  /** Where a request has the secret itself, which is then neither stored nor passed along. */
  secretPlace?(settings: SourceSettings): { header?: string; query?: string };

  /** `Authorization` is a signature and not a credential, so it is passed along. */
  signsInAuthorization?: boolean;

  /**
   * For signatures that cover the time or the URL: returns fresh headers. The current secret is
   * the first.
   */
  renewSignature?(
    request: Outbound,
    secrets: string[],
    now: number,
    settings: SourceSettings,
  ): Steps<Record<string, string>>;
}

export function isForm(contentType: string | null | undefined): boolean {
  return contentType?.toLowerCase().startsWith("application/x-www-form-urlencoded") ?? false;
}
