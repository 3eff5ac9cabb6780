import type { Command } from "commander";
import { z } from "zod";
import { parseDuration } from "../model/duration.ts";
import { ReknockError } from "../model/errors.ts";
import { duration } from "../model/fields.ts";
import { parse } from "../model/validation.ts";
import { formatCount } from "../simulator/report.ts";
import { leastRequests, type Scenario, spareCapacity } from "../simulator/scenario.ts";
import { flagName } from "./flags.ts";
import { numberFlag } from "./number-flag.ts";

/** Bounds time and memory: the lane strategy simulates every request, and never a sample. */
const MAX_REQUESTS = 10_000_000;

const RETRIED = "must be a status that is retried: 408, 429, or 500 to 599";
const isRetried = (code: number) => code === 408 || code === 429 || (code >= 500 && code <= 599);
const status = numberFlag(z.int(RETRIED).refine(isRetried, RETRIED));

const scenarioFlagsSchema = z.object({
  outage: duration("1s", "7d").transform(parseDuration),
  rate: numberFlag(z.number().min(0.01).max(10_000)),
  capacity: numberFlag(z.number().min(0.1).max(100_000)),
  burst: numberFlag(z.int().min(1).max(100_000)),
  coldStart: duration("0s", "1d").transform(parseDuration),
  latency: duration("1ms", "10s").transform(parseDuration),
  refusalStatus: status,
  retryAfter: duration("1s", "1h").transform(parseDuration).optional(),
  failureShare: numberFlag(z.number().min(0).max(0.5)),
  failureStatus: status,
  seed: numberFlag(z.int().min(0).max(1_000_000_000)),
});

export function withScenarioFlags(command: Command): Command {
  return command
    .optionsGroup("Scenario:")
    .option("--outage <duration>", "how long the receiver is down", "10m")
    .option("--rate <number>", "events a second", "50")
    .option("--capacity <number>", "requests a second that the receiver can take", "200")
    .option("--burst <count>", "requests that it can take at once", "20")
    .option("--cold-start <duration>", "its time to grow from a tenth of its capacity", "0s")
    .option("--latency <duration>", "its time to answer", "20ms")
    .option("--refusal-status <code>", "its answer beyond its capacity", "503")
    .option("--retry-after <duration>", "a Retry-After on that answer")
    .option("--failure-share <share>", "the share that it fails at random, up to 0.5", "0")
    .option("--failure-status <code>", "its answer to those", "500")
    .option("--seed <number>", "the same seed gives the same result", "1");
}

export function scenarioFromFlags(options: unknown): Scenario {
  const flags = parse(scenarioFlagsSchema, options, { rename: flagName });
  const { outage, rate, coldStart, latency, retryAfter, ...sameNames } = flags;
  const scenario = {
    outageMs: outage,
    eventsPerSecond: rate,
    coldStartMs: coldStart,
    latencyMs: latency,
    retryAfterMs: retryAfter ?? null,
    ...sameNames,
  };
  assertFeasible(scenario);
  return scenario;
}

function assertFeasible(scenario: Scenario): void {
  if (spareCapacity(scenario) <= 0) {
    const needed = Number((scenario.eventsPerSecond / (1 - scenario.failureShare)).toFixed(2));
    throw new ReknockError(
      "invalid_request",
      `--capacity must be more than the ${needed} requests a second that live traffic takes, ` +
        "or no backlog could clear. Raise it, or lower --rate.",
    );
  }
  if (leastRequests(scenario) > MAX_REQUESTS) {
    throw new ReknockError(
      "invalid_request",
      `This scenario takes ${formatCount(leastRequests(scenario))} requests, and the simulator's ` +
        `limit is ${formatCount(MAX_REQUESTS)}. Shorten --outage or --cold-start, lower --rate, ` +
        "or raise --capacity.",
    );
  }
}
