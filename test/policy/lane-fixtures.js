import { effectiveSettings, toRules } from "../../src/model/effective-settings.ts";
import { start } from "../../src/policy/admission.ts";
import { classify } from "../../src/policy/classification.ts";
import { observe } from "../../src/policy/lane.ts";

export function rulesWith(settings = {}) {
  return toRules(effectiveSettings(settings));
}

/** The lane after `times` requests that were answered `status`, or failed with that error kind. */
export function afterResults(lane, status, now, options = {}) {
  const { times = 1, rules = rulesWith(), retryAfter = [], ...request } = options;
  const result =
    typeof status === "number"
      ? { kind: "response", statusCode: status, retryAfter }
      : { kind: "error", error: status };
  const observation = {
    classification: classify(result, [], now),
    startedAt: now,
    queuedAt: now,
    eventType: "order.paid",
    isOldest: true,
    firstFailedAt: null,
    ...request,
  };

  let next = lane;
  for (let count = 0; count < times; count++) {
    next = observe(next, { epoch: next.epoch, ...observation }, rules, now);
  }
  return next;
}

/** The lane after `count` first attempts have started. */
export function afterStarts(lane, count, rules, now) {
  return start(lane, Array(count).fill({ firstFailedAt: null }), rules, now);
}
