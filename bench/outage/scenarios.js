import { flaky } from "./flaky.js";
import { isolation } from "./isolation.js";
import { limits } from "./limits.js";
import { ordering } from "./ordering.js";
import { poison } from "./poison.js";
import { longOutage, shortOutage } from "./recovery.js";

const refusingWith = (status, outage) => (scope, options) => outage(scope, options, status);

/**
 * Stages run one after another. A stage's tracks run side by side, each with its scenarios in turn.
 * What measures a rate or a latency against a quiet baseline has a stage to itself.
 */
export const STAGES = [
  [
    ["outage-503"],
    ["outage-429"],
    ["short-outage-503", "poison"],
    ["short-outage-429", "limits", "ordering"],
  ],
  [["flaky"]],
  [["isolation"]],
];

export const SCENARIOS = {
  "outage-503": refusingWith(503, longOutage),
  "outage-429": refusingWith(429, longOutage),
  "short-outage-503": refusingWith(503, shortOutage),
  "short-outage-429": refusingWith(429, shortOutage),
  flaky,
  poison,
  isolation,
  limits,
  ordering,
};
