import { MASK } from "./mask.ts";

/** A provider's header with any other name is masked, because it may be a token. */
const PUBLIC_HEADER = new RegExp(
  "^(user-agent|accept.*|traceparent)$|signature|hmac|" +
    "(^|-)(event|delivery|topic|type|id|uuid|timestamp|time|at|version|domain|num|reason)$",
);
const SECRET_HEADER = /token|secret|key|auth|session|password/;

export function maskProviderHeaders(headers: Record<string, string>): Record<string, string> {
  const isPublic = (name: string) => PUBLIC_HEADER.test(name) && !SECRET_HEADER.test(name);
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, isPublic(name) ? value : MASK]),
  );
}
