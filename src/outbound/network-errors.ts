import { subscribe } from "node:diagnostics_channel";
import { type DiagnosticsChannel, errors } from "undici";
import { codeOf, messageOf } from "../model/errors.ts";
import type { ErrorKind } from "../policy/classification.ts";

const KIND_BY_CODE: [RegExp, ErrorKind][] = [
  [/^forbidden_address$/, "blocked"],
  [/^(ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/, "timeout"],
  [/^(ENOTFOUND|ENODATA|EAI_)/, "dns"],
  [/^ECONNREFUSED$/, "refused"],
  [/^(EHOSTUNREACH|EHOSTDOWN|ENETUNREACH|ENETDOWN|EADDRNOTAVAIL)$/, "unreachable"],
  [/^(ECONNRESET|ECONNABORTED|EPIPE|UND_ERR_SOCKET)$/, "reset"],
  [/^(HPE_|UND_ERR_HEADERS_OVERFLOW)/, "protocol"],
  [/^(ERR_TLS_|ERR_SSL_|EPROTO$|UNABLE_TO_|INVALID_(CA|PURPOSE)$|PATH_LENGTH_)|CERT|CRL/, "tls"],
];

export function describeFailure(error: unknown): { error: ErrorKind; message: string } {
  const code = codeOf(error);
  const kind =
    error instanceof errors.HTTPParserError
      ? "protocol"
      : (KIND_BY_CODE.find(([pattern]) => pattern.test(code))?.[1] ?? "other");
  return { error: kind, message: messageOf(error).trim().slice(0, 500) };
}

// Only undici's diagnostics tell which socket a request went out on.
const reusedRequests = new WeakSet<object>();
const errorsAfterReuse = new WeakSet<object>();

subscribe("undici:client:sendHeaders", (message) => {
  // A channel's messages are untyped; undici documents their shapes.
  const { request, socket } = message as DiagnosticsChannel.ClientSendHeadersMessage;
  if (socket.bytesRead > 0) reusedRequests.add(request);
});

subscribe("undici:request:error", (message) => {
  const { request, error } = message as DiagnosticsChannel.RequestErrorMessage;
  if (reusedRequests.has(request) && error instanceof Error) errorsAfterReuse.add(error);
});

/** Whether the receiver closed a kept-alive connection under the request. */
export function isStaleSocket(error: Error): boolean {
  return errorsAfterReuse.has(error) && describeFailure(error).error === "reset";
}
