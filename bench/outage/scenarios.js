import { flaky } from "./flaky.js";
import { isolation } from "./isolation.js";
import { limits } from "./limits.js";
import { ordering } from "./ordering.js";
import { poison } from "./poison.js";
import { longOutage, shortOutage } from "./recovery.js";

const refusingWith = (status, outage) => (scope, options) => outage(scope, options, status);

/**
 * Stages run one after another. The tracks in a stage run in parallel, and each track runs its
 * scenarios in order. A scenario that compares a rate or a latency with an idle baseline has a
 * stage of its own.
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
