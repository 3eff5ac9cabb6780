import { seededRandom } from "../policy/random.ts";
import type { Rules } from "../policy/rules.ts";
import { sendThroughLane } from "./lane-sender.ts";
import { type Metrics, MetricsCollector } from "./metrics.ts";
import { modelReceiver } from "./receiver.ts";
import { sampleWeight, scaleDown } from "./sampling.ts";
import {
  horizonAt,
  leastClearingMs,
  OUTAGE_STARTS_AT,
  outageEndsAt,
  type Scenario,
  stepMsOf,
} from "./scenario.ts";
import { type Strategy, strategiesFor } from "./strategies.ts";
import { sendOnTimers } from "./timer-sender.ts";
import { steadyTraffic } from "./traffic.ts";

export interface StrategyResult extends Metrics {
  id: string;
  label: string;
  /** How many real events each simulated event represents. 1 means no sampling. */
  weight: number;
}

export interface Simulation {
  scenario: Scenario;
  /** Measured from the start of the timelines. */
  outageStartsAtMs: number;
  stepMs: number;
  leastClearingMs: number;
  /** How long after the end of the outage a run stops if its backlog has not cleared. */
  horizonMs: number;
  results: StrategyResult[];
}

/** Runs every strategy through the same outage. */
export function simulate(scenario: Scenario, rules: Rules): Simulation {
  return {
    scenario,
    outageStartsAtMs: OUTAGE_STARTS_AT,
    stepMs: stepMsOf(scenario),
    leastClearingMs: Math.round(leastClearingMs(scenario)),
    horizonMs: horizonAt(scenario) - outageEndsAt(scenario),
    results: strategiesFor(rules).map((strategy) => run(scenario, strategy)),
  };
}

export function run(
  scenario: Scenario,
  { id, label, sender, rules }: Strategy,
  // A lane is never sampled: it reacts to counts of results, so less traffic would change its
  // behaviour.
  weight = sender === "lane" ? 1 : sampleWeight(scenario, rules.retry),
): StrategyResult {
  const sample = scaleDown(scenario, weight);
  const random = seededRandom(scenario.seed);
  const collector = new MetricsCollector(scenario, weight);

  const send = sender === "lane" ? sendThroughLane : sendOnTimers;
  send({
    rules,
    traffic: steadyTraffic(sample.eventsPerSecond, scenario.seed),
    receiver: modelReceiver(sample, random),
    random,
    observer: collector,
  });
  return { id, label, weight, ...collector.metrics() };
}
