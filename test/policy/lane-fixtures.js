import { effectiveSettings, toRules } from "../../src/model/effective-settings.ts";
import { classify } from "../../src/policy/classification.ts";
import { observe } from "../../src/policy/lane.ts";

export function rulesWith(settings = {}) {
  return toRules(effectiveSettings(settings));
}

/** Settles `times` requests that were answered `status`, or that failed with that error kind. */
export function settle(lane, status, now, options = {}) {
  const { times = 1, rules = rulesWith(), retryAfter = [], firstFailedAt = null } = options;
  const outcome =
    typeof status === "number"
      ? { kind: "response", statusCode: status, retryAfter }
      : { kind: "error", error: status };
  const classification = classify(outcome, [], now);

  let settled = lane;
  for (let count = 0; count < times; count++) {
    const epoch = options.epoch ?? settled.epoch;
    settled = observe(settled, { classification, epoch, firstFailedAt }, rules, now);
  }
  return settled;
}
