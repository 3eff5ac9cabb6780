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
  return { error: kind, message: messageOf(error).trim().slice(0, 500) };
}
