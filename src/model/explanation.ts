import type { Classification, ErrorKind, HttpResult } from "../policy/classification.ts";
import type { DeadReason, Decision, Run, WaitBasis } from "../policy/decision.ts";
import type { RetryRules } from "../policy/rules.ts";
import { formatDuration } from "./duration.ts";

// From Node 22, importing `node:http` also sets up `fetch`'s global dispatcher in the host program.
const { STATUS_CODES } = process.getBuiltinModule("node:http");

const SUCCEEDED = "the delivery succeeded";

export const FILTER_FAILED =
  "The filter failed, so the delivery is a dead letter. A replay sends it, whatever the filter says.";

const ERROR_PHRASES: Record<ErrorKind, string> = {
  timeout: "No answer came in time",
  dns: "The host name could not be resolved",
  tls: "The TLS handshake failed",
  refused: "The connection was refused",
  unreachable: "The host could not be reached",
  reset: "The connection closed before an answer",
  protocol: "The answer was not HTTP",
  blocked: "The address is forbidden",
  auth: "No OAuth2 token could be fetched",
  proxy: "The egress proxy gave no connection",
  expression: "The transform failed",
  interrupted: "The worker stopped before it recorded a result",
  other: "The request failed",
};

const MAX_DETAIL_LENGTH = 200;

/** The sentence in an attempt's history: what happened, and what the gateway did about it. */
export function explain(
  result: HttpResult,
  classification: Classification,
  decision: Decision,
  run: Run,
  rules: RetryRules,
): string {
  const holdMs = classification.kind === "retry" ? classification.holdMs : 0;
  const hold = holdMs > 0 ? `; the whole destination is held for ${formatDuration(holdMs)}` : "";
  return `${whatHappened(result)}, so ${whatFollows(decision, run, rules)}${hold}.`;
}

/** One sentence on why an attempt failed. It has either a status code, or an error. */
export function describeFailure(
  statusCode: number | null,
  errorKind: ErrorKind | null,
  errorMessage: string | null,
): string {
  if (statusCode !== null) return `${describeStatus(statusCode)}.`;

  // The gateway's own messages are sentences already. Those of the system are not.
  const detail = errorMessage?.slice(0, MAX_DETAIL_LENGTH).toWellFormed();
  if (detail && /^[A-Z].*\.$/.test(detail)) return detail;
  return `${ERROR_PHRASES[errorKind ?? "other"]}${detail ? ` (${detail})` : ""}.`;
}

function describeStatus(statusCode: number): string {
  return `The receiver answered ${statusCode} ${STATUS_CODES[statusCode] ?? ""}`.trim();
}

/** The history does not store this sentence, since most attempts would repeat it. */
export function explainSuccess(statusCode: number): string {
  return `${describeStatus(statusCode)}, so ${SUCCEEDED}.`;
}

function whatHappened(result: HttpResult): string {
  if (result.kind === "error") {
    if (result.staleSocket) return "The receiver had just closed the kept-alive connection";
    return ERROR_PHRASES[result.error];
  }

  const { statusCode, headersJson } = result;
  const answer = describeStatus(statusCode);
  if (result.staleToken) return `${answer} to a token that is now dropped`;
  if (statusCode < 300 || statusCode >= 400) return answer;

  const location = JSON.parse(headersJson).location?.slice(0, 300) ?? "none";
  return `${answer} (Location: ${location}), and redirects are never followed`;
}

function whatFollows(decision: Decision, run: Run, rules: RetryRules): string {
  switch (decision.kind) {
    case "succeeded":
      return SUCCEEDED;
    case "cancelled":
      return "nothing follows: the delivery was cancelled during this request";
    case "dead":
      return `the delivery is a dead letter: ${whyDead(decision.reason, rules)}`;
    case "retry": {
      const left = rules.maxAttempts - run.attempts;
      const budget = `${left} ${left === 1 ? "attempt" : "attempts"} left`;
      return `it is retried ${when(decision.basis, decision.waitMs, rules)} (${budget})`;
    }
  }
}

function when(basis: WaitBasis, waitMs: number, rules: RetryRules): string {
  const wait = formatDuration(waitMs);
  const jitter = rules.jitter === "none" ? "" : ` with ${rules.jitter} jitter`;
  const backoff = `${rules.scheduleMs ? "its schedule" : "backoff"}${jitter}`;

  switch (basis) {
    case "at-once":
      return "at once";
    case "retry-after":
      return `in ${wait}, as Retry-After asked`;
    case "backoff":
      return `in ${wait}, by ${backoff}`;
    case "harder-backoff":
      return `in ${wait}, two steps further along ${backoff}`;
  }
}

function whyDead(reason: DeadReason, rules: RetryRules): string {
  switch (reason) {
    case "exhausted":
      return `it has used all its attempts (maxAttempts is ${rules.maxAttempts})`;
    case "expired":
      return rules.maxAgeMs === null
        ? "the next attempt would be over a year away"
        : `the next attempt would fall after maxAge (${formatDuration(rules.maxAgeMs)})`;
    case "rejected":
      return "this status is not retried unless retry.alsoRetry lists it";
    case "gone":
      return "the endpoint is gone, and the destination is now disabled";
    case "disabled":
      return "the destination is disabled";
    case "blocked":
      return "no connection was made";
    case "expression":
      return "no request was made. Correct the transform, and then replay it";
  }
}
