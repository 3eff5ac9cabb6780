import { parseRetryAfter } from "./retry-after.ts";

export const ERROR_KINDS = [
  "timeout",
  "dns",
  "tls",
  "refused",
  "unreachable",
  "reset",
  "protocol",
  "blocked",
  "auth",
  "proxy",
  "expression",
  "interrupted",
  "other",
] as const;
export type ErrorKind = (typeof ERROR_KINDS)[number];

/** Why the history does not have a response to its end. */
export const TRUNCATIONS = ["too-long", "timeout", "closed", "malformed"] as const;
export type Truncation = (typeof TRUNCATIONS)[number];

// An attempt passes through three types: the `HttpResult` that came back, its `Classification`, and
// the `RecordedAttempt` that was written to the history.

/** What came back from one HTTP request. */
export type HttpResult =
  | {
      kind: "response";
      durationMs: number;
      statusCode: number;
      /** The values of its `Retry-After` headers. */
      retryAfter: readonly string[];
      /** The headers and the start of the body as the history keeps them, with secrets masked. */
      headersJson: string;
      body: string;
      truncated?: Truncation;
      /** The encoded `RequestRecord` of the request that was made. */
      request?: string;
      /** On a 401: how long before the attempt's start its OAuth2 token had been fetched. */
      tokenAgeMs?: number;
      /** The 401 may only mean that the token had been revoked. */
      staleToken?: boolean;
    }
  | {
      kind: "error";
      durationMs: number;
      error: ErrorKind;
      message: string;
      /** A kept-alive connection turned out to be closed. The receiver may well be healthy. */
      staleSocket?: boolean;
      request?: string;
    };

/** A response with only a status, for asking what the policy would do with it. */
export function bareResponse(statusCode: number, retryAfter: readonly string[] = []): HttpResult {
  return { kind: "response", durationMs: 0, statusCode, retryAfter, headersJson: "{}", body: "" };
}

export type RetryCause =
  | "failure"
  | "overload"
  | "rate-limit"
  | "timeout"
  | "proxy"
  | "stale-socket"
  | "stale-token"
  | "interrupted";

export type Classification =
  | { kind: "succeeded" }
  | { kind: "dead"; reason: "rejected" | "gone" | "blocked" | "expression" }
  | {
      kind: "retry";
      cause: RetryCause;
      retryAfterMs: number | null;
      /** How long the whole lane must wait; 0 for no hold. */
      holdMs: number;
    };

export const MAX_HOLD_MS = 60 * 60 * 1000;

/**
 * Says whether a result is worth retrying, and reads its `Retry-After`. Whether the delivery has
 * attempts left, and how long it waits, is up to `decide` in `decision.ts`.
 */
export function classify(
  result: HttpResult,
  alsoRetry: readonly number[],
  now: number,
): Classification {
  if (result.kind === "error") {
    if (result.error === "blocked" || result.error === "expression")
      return { kind: "dead", reason: result.error };
    const cause = result.staleSocket ? "stale-socket" : causeOfError(result.error);
    return { kind: "retry", cause, retryAfterMs: null, holdMs: 0 };
  }

  const status = result.statusCode;
  if (isSuccess(result)) return { kind: "succeeded" };
  if (status === 410) return { kind: "dead", reason: "gone" };
  if (result.staleToken)
    return { kind: "retry", cause: "stale-token", retryAfterMs: null, holdMs: 0 };
  if (isRejection(status) && !alsoRetry.includes(status)) {
    return { kind: "dead", reason: "rejected" };
  }

  const retryAfterMs = parseRetryAfter(result.retryAfter, now);
  const holdsLane = status === 429 || status === 503;
  const holdMs = holdsLane ? Math.min(retryAfterMs ?? 0, MAX_HOLD_MS) : 0;
  return { kind: "retry", cause: causeOfStatus(status), retryAfterMs, holdMs };
}

/** Whether a failure says nothing of the receiver's health, so that its retry need not wait. */
export function isInconclusive(cause: RetryCause): boolean {
  return cause === "stale-socket" || cause === "stale-token" || cause === "interrupted";
}

/** Whether an attempt that fails in this way has not built a request. */
export function endsBeforeRequest(error: ErrorKind | undefined): boolean {
  return error === "expression" || error === "auth";
}

export function isSuccess(result: HttpResult | null): boolean {
  return result?.kind === "response" && result.statusCode >= 200 && result.statusCode < 300;
}

function isRejection(status: number): boolean {
  return status >= 400 && status < 500 && status !== 408 && status !== 429;
}

function causeOfStatus(status: number): RetryCause {
  if (status === 429) return "rate-limit";
  return status >= 502 && status <= 504 ? "overload" : "failure";
}

function causeOfError(error: ErrorKind): RetryCause {
  return error === "timeout" || error === "interrupted" || error === "proxy" ? error : "failure";
}
