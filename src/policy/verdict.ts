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
  "interrupted",
  "other",
] as const;
export type ErrorKind = (typeof ERROR_KINDS)[number];

/** What came of one request. */
export type Outcome =
  | { kind: "response"; statusCode: number; retryAfter: readonly string[] }
  | {
      kind: "error";
      error: ErrorKind;
      /** A kept-alive connection turned out to be closed, which says nothing of the receiver. */
      staleSocket?: boolean;
    };

export type RetryCause =
  "failure" | "overload" | "rate-limit" | "timeout" | "stale-socket" | "interrupted";

export type Verdict =
  | { kind: "succeeded" }
  | { kind: "dead"; reason: "rejected" | "gone" | "blocked" }
  | {
      kind: "retry";
      cause: RetryCause;
      retryAfterMs: number | null;
      /** How long the whole lane must wait; 0 for no hold. */
      holdMs: number;
    };

export const LONGEST_HOLD_MS = 60 * 60 * 1000;

/** Whether an outcome is worth another try. How many tries remain is `decide`'s business. */
export function judge(outcome: Outcome, alsoRetry: readonly number[], now: number): Verdict {
  if (outcome.kind === "error") {
    if (outcome.error === "blocked") return { kind: "dead", reason: "blocked" };
    const cause = outcome.staleSocket ? "stale-socket" : causeOfError(outcome.error);
    return { kind: "retry", cause, retryAfterMs: null, holdMs: 0 };
  }

  const status = outcome.statusCode;
  if (status >= 200 && status < 300) return { kind: "succeeded" };
  if (status === 410) return { kind: "dead", reason: "gone" };
  if (isRejection(status) && !alsoRetry.includes(status)) {
    return { kind: "dead", reason: "rejected" };
  }

  const retryAfterMs = parseRetryAfter(outcome.retryAfter, now);
  const holdsLane = status === 429 || status === 503;
  const holdMs = holdsLane ? Math.min(retryAfterMs ?? 0, LONGEST_HOLD_MS) : 0;
  return { kind: "retry", cause: causeOfStatus(status), retryAfterMs, holdMs };
}

function isRejection(status: number): boolean {
  return status >= 400 && status < 500 && status !== 408 && status !== 429;
}

function causeOfStatus(status: number): RetryCause {
  if (status === 429) return "rate-limit";
  return status >= 502 && status <= 504 ? "overload" : "failure";
}

function causeOfError(error: ErrorKind): RetryCause {
  return error === "timeout" || error === "interrupted" ? error : "failure";
}
