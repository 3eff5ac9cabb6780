import { seededRandom } from "../policy/random.ts";
import type { Rules } from "../policy/rules.ts";
import { sendThroughLane } from "./lane-sender.ts";
import { type Figures, Meter } from "./meter.ts";
import { modelReceiver } from "./receiver.ts";
import { sampled, sampleWeight } from "./sampling.ts";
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

export interface Result extends Figures {
  id: string;
  label: string;
  /** How many events each simulated one stood for. 1 is no sampling. */
  weight: number;
}

export interface Simulation {
  scenario: Scenario;
  /** On the clock of the timelines, which start at 0. */
  outageStartsAtMs: number;
  stepMs: number;
  leastClearingMs: number;
  /** How long after the receiver's return a run stops if its backlog has not cleared. */
  horizonMs: number;
  results: Result[];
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
  // A lane reacts to counts of results, so a sample of its traffic would behave differently.
  weight = sender === "lane" ? 1 : sampleWeight(scenario, rules.retry),
): Result {
  const sample = sampled(scenario, weight);
  const random = seededRandom(scenario.seed);
  const meter = new Meter(scenario, weight);

  const send = sender === "lane" ? sendThroughLane : sendOnTimers;
  send({
    rules,
    traffic: steadyTraffic(sample.eventsPerSecond, scenario.seed),
    receiver: modelReceiver(sample, random),
    random,
    watcher: meter,
  });
  return { id, label, weight, ...meter.figures() };
}
