import { codeOf, messageOf } from "../model/errors.ts";
import type { ErrorKind } from "../policy/classification.ts";

const KIND_BY_CODE: [RegExp, ErrorKind][] = [
  [/^forbidden_address$/, "blocked"],
  [/^ETIMEDOUT$/, "timeout"],
  [/^(ENOTFOUND|ENODATA|EAI_)/, "dns"],
  [/^ECONNREFUSED$/, "refused"],
  [/^(EHOSTUNREACH|EHOSTDOWN|ENETUNREACH|ENETDOWN|EADDRNOTAVAIL|EAFNOSUPPORT)$/, "unreachable"],
  [/^(ECONNRESET|ECONNABORTED|EPIPE)$/, "reset"],
  [/^(ERR_TLS_|ERR_SSL_|EPROTO$|UNABLE_TO_|INVALID_(CA|PURPOSE)$|PATH_LENGTH_)|CERT|CRL/, "tls"],
];

const TLS_MEANINGS: [RegExp, string][] = [
  [/alert certificate required/, "The server wants a client certificate"],
  [
    /alert (unknown ca|(bad|unsupported) certificate|certificate (expired|revoked|unknown))/,
    "The server did not accept the client certificate",
  ],
  [/wrong version number/, "The server does not speak TLS on this port"],
];

/** A failure whose kind is known where it happens. Its message is a sentence for the history. */
export class OutboundError extends Error {
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function describeFailure(error: unknown): { error: ErrorKind; message: string } {
  if (error instanceof OutboundError) return { error: error.kind, message: error.message };

  const code = codeOf(error);
  const kind = KIND_BY_CODE.find(([pattern]) => pattern.test(code))?.[1] ?? "other";
  const message = messageOf(error).trim().slice(0, 500);
  return { error: kind, message: kind === "tls" ? describeTlsFailure(message) : message };
}

/** OpenSSL puts its reason after a thread id and a function's name, and before a source file's. */
function describeTlsFailure(message: string): string {
  const reason = /:SSL routines:[^:]*:([^:]+)/.exec(message)?.[1] ?? message;
  const meaning = TLS_MEANINGS.find(([pattern]) => pattern.test(reason))?.[1];
  return meaning ? `${meaning} (${reason}).` : reason;
}
