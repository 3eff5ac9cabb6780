import { z } from "zod";
import {
  bareResponse,
  type Classification,
  classify,
  MAX_HOLD_MS,
} from "../policy/classification.ts";
import { RETRY_AFTER_JITTER } from "../policy/decision.ts";
import { timetable } from "../policy/timetable.ts";
import { formatDuration } from "./duration.ts";
import { toRules } from "./effective-settings.ts";
import { type EffectiveSettings, effectiveSettingsSchema } from "./settings.ts";

const statusVerdict = z.enum(["succeeded", "retried", "retried-later", "rejected", "gone"]);

export const retryPolicyQuery = z.strictObject({
  format: z.enum(["json", "markdown"]).default("json"),
});

const verificationSchema = z.object({
  title: z.string(),
  summary: z.string(),
  steps: z.array(z.string()).describe("For doing it without a library. Code is between backticks."),
});

export const retryPolicySchema = effectiveSettingsSchema.extend({
  attempts: z
    .array(
      z.object({
        number: z.int(),
        shortestWaitMs: z.int().describe("Of the wait before it."),
        longestWaitMs: z.int(),
        earliestMs: z.int().describe("Of its time since the first attempt."),
        typicalMs: z.int().nullable().describe("Null where a typical delivery has expired."),
        latestMs: z.int(),
      }),
    )
    .describe("Each attempt that can happen, if all before it fail at once."),
  statuses: z.array(z.object({ from: z.int(), to: z.int(), verdict: statusVerdict })),
  retryAfter: z.object({
    mostAddedShare: z.number().describe("What jitter may add to the wait that was asked for."),
    holdsDestinationOn: z.array(z.int()),
    longestHold: z.string(),
  }),
  verification: z.array(verificationSchema).describe("Each way to verify, its `signing` first."),
});

export type RetryPolicy = z.output<typeof retryPolicySchema>;
export type Verification = z.output<typeof verificationSchema>;
export type StatusVerdict = z.output<typeof statusVerdict>;

export const STANDARD_VERIFICATION: Verification = {
  title: "Standard Webhooks",
  summary:
    "Each request is signed as Standard Webhooks describes, so any of its libraries can check it.",
  steps: [
    "Join the `webhook-id` header, the `webhook-timestamp` header and the raw body with full stops.",
    "Compute the HMAC-SHA256 of that. The key is your secret after `whsec_`, decoded from base64.",
    "Compare `v1,` and its base64, in constant time, with each space-separated entry of `webhook-signature`. One match is enough; there are several while a secret is being rotated.",
    "Refuse a timestamp that is over five minutes from your clock. Every attempt has a fresh one.",
  ],
};

const STATUSES = Array.from({ length: 400 }, (_, index) => 200 + index);

/** Describes a policy by calling the functions that a worker runs, so the two cannot disagree. */
export function describeRetryPolicy(
  settings: EffectiveSettings,
  verification = [STANDARD_VERIFICATION],
): RetryPolicy {
  const { retry } = toRules(settings);
  const verdictOn = (statusCode: number) =>
    classify(bareResponse(statusCode, ["1"]), retry.alsoRetry, 0);
  const holds = (verdict: Classification) => verdict.kind === "retry" && verdict.holdMs > 0;

  return {
    ...settings,
    attempts: timetable(retry).rows.map(({ attempt, wait, ...times }) => ({
      number: attempt,
      shortestWaitMs: Math.round(wait?.minMs ?? 0),
      longestWaitMs: Math.round(wait?.maxMs ?? 0),
      ...times,
    })),
    statuses: toRanges((status) => nameOf(verdictOn(status))),
    retryAfter: {
      mostAddedShare: retry.jitter === "none" ? 0 : RETRY_AFTER_JITTER,
      holdsDestinationOn: STATUSES.filter((status) => holds(verdictOn(status))),
      longestHold: formatDuration(MAX_HOLD_MS),
    },
    verification,
  };
}

function nameOf(verdict: Classification): StatusVerdict {
  switch (verdict.kind) {
    case "succeeded":
      return "succeeded";
    case "retry":
      return verdict.cause === "rate-limit" ? "retried-later" : "retried";
    case "dead":
      return verdict.reason === "gone" ? "gone" : "rejected";
  }
}

function toRanges(verdictOn: (status: number) => StatusVerdict): RetryPolicy["statuses"] {
  const ranges: RetryPolicy["statuses"] = [];
  for (const status of STATUSES) {
    const verdict = verdictOn(status);
    const last = ranges.at(-1);
    if (last?.verdict === verdict && status % 100 !== 0) last.to = status;
    else ranges.push({ from: status, to: status, verdict });
  }
  return ranges;
}
