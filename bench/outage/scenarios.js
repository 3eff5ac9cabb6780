import { badBatch, hangingPayloads } from "./bad-events.js";
import { batchFlood } from "./batch-flood.js";
import { fanOut } from "./fan-out.js";
import { flaky } from "./flaky.js";
import { flapping } from "./flapping.js";
import { isolation } from "./isolation.js";
import { largePayload } from "./large-payload.js";
import { limits } from "./limits.js";
import { ordering } from "./ordering.js";
import { poison } from "./poison.js";
import { longOutage, shortOutage } from "./recovery.js";
import { slowTenant } from "./slow-tenant.js";

const refusingWith = (status, outage) => (scope, options) => outage(scope, options, status);

/**
 * Stages run one after another. The tracks in a stage run in parallel, and each track runs its
 * scenarios in order. A scenario that compares a rate or a latency with an idle baseline has a
 * stage of its own.
 */
export const STAGES = [
  [
    ["hanging-payloads"],
    ["outage-503", "short-outage-503", "poison", "limits"],
    ["outage-429", "short-outage-429", "flapping", "bad-batch", "ordering"],
  ],
  [["flaky"]],
  [["isolation"]],
  [["slow-tenant"]],
  [["batch-flood"]],
  [["fan-out"]],
  [["large-payload"]],
];

export const SCENARIOS = {
  "outage-503": refusingWith(503, longOutage),
  "outage-429": refusingWith(429, longOutage),
  "short-outage-503": refusingWith(503, shortOutage),
  "short-outage-429": refusingWith(429, shortOutage),
  flaky,
  poison,
  flapping,
  "bad-batch": badBatch,
  "hanging-payloads": hangingPayloads,
  isolation,
  "slow-tenant": slowTenant,
  "batch-flood": batchFlood,
  "fan-out": fanOut,
  "large-payload": largePayload,
  limits,
  ordering,
};
