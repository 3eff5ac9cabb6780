import { expect, test } from "vitest";
import { drawChart } from "../../src/simulator/chart.ts";
import { PeakCounter } from "../../src/simulator/peak-counter.ts";
import { capacityAt } from "../../src/simulator/receiver.ts";
import { sampleWeight } from "../../src/simulator/sampling.ts";
import { outageEndsAt, stepMsOf } from "../../src/simulator/scenario.ts";
import { run, simulate } from "../../src/simulator/simulate.ts";
import { strategiesFor } from "../../src/simulator/strategies.ts";
import { rulesWith } from "../policy/lane-fixtures.js";
import { scenarioWith } from "./scenarios.js";

const rules = rulesWith();
const short = scenarioWith({ outageMs: 30_000 });
const strategy = (id, from = rules) => strategiesFor(from).find((each) => each.id === id);

test("a seed decides the whole result", () => {
  expect(simulate(short, rules)).toEqual(simulate(short, rules));
  expect(simulate({ ...short, seed: 2 }, rules).results).not.toEqual(
    simulate(short, rules).results,
  );
});

test("a fixed interval sends what arithmetic says it must", () => {
  // The outage is four 30 s periods of 1,500 events each, which are sent 4, 3, 2 and 1 times.
  const result = run(scenarioWith({ outageMs: 120_000 }), strategy("fixed"));
  expect(result.requestsWhileDown / 15_000).toBeCloseTo(1, 2);
  expect(result.backlogAtFirstSuccess / 6000).toBeCloseTo(1, 2);
});

test.each(["fixed", "full"])("a sample of %s agrees with the run of every event", (id) => {
  const unsampled = run(scenarioWith(), strategy(id), 1);
  const sample = run(scenarioWith(), strategy(id), 10);
  const error = (figure) => Math.abs(sample[figure] / unsampled[figure] - 1);

  expect(error("requestsWhileDown")).toBeLessThan(0.02);
  expect(error("failedAfter")).toBeLessThan(0.1);

  // With one event in ten sampled, the peak is an average over ten seconds: two steps here.
  const rates = unsampled.timeline
    .slice(outageEndsAt(scenarioWith()) / stepMsOf(scenarioWith()))
    .map((step) => step.requestsPerSecond);
  const busiest = Math.max(...rates.slice(1).map((rate, index) => (rate + rates[index]) / 2));
  expect(Math.abs(sample.peakPerSecondAfter / busiest - 1)).toBeLessThan(0.1);
});

test("only a long outage is sampled", () => {
  expect(sampleWeight(scenarioWith(), rules.retry)).toBe(1);
  expect(sampleWeight(scenarioWith({ outageMs: 86_400_000 }), rules.retry)).toBeGreaterThan(100);
});

test("attempts run out on timers, but not behind a breaker", () => {
  const fewAttempts = rulesWith({ retry: { maxAttempts: 4 } });
  expect(run(short, strategy("backoff", fewAttempts)).deadLetters).toBeGreaterThan(1000);
  expect(run(short, strategy("lane", fewAttempts)).deadLetters).toBe(0);
});

test("deliveries expire behind an open breaker", () => {
  const shortMaxAge = rulesWith({ retry: { maxAge: "1m" } });
  const { deadLetters, firstSuccessAfterMs } = run(scenarioWith(), strategy("lane", shortMaxAge));
  const expired = (50 * (540_000 + firstSuccessAfterMs)) / 1000;
  expect(deadLetters / expired).toBeCloseTo(1, 1);
});

test("a backlog that cannot clear is reported as such", () => {
  const throttled = rulesWith({ limits: { perSecond: 0.1 } });
  const scenario = scenarioWith({ outageMs: 30_000, eventsPerSecond: 1 });
  expect(run(scenario, strategy("lane", throttled)).clearedAfterMs).toBeNull();
});

test("a cold receiver grows from a tenth of its capacity", () => {
  const cold = scenarioWith({ coldStartMs: 1000 });
  const capacities = [-1, 0, 500, 1000].map((ms) => capacityAt(cold, outageEndsAt(cold) + ms));
  expect(capacities.map(Math.round)).toEqual([0, 20, 110, 200]);
});

test("the busiest second is found wherever it starts", () => {
  const peak = new PeakCounter(1000);
  for (const at of [0, 900, 950, 1000, 1100, 1900, 5000]) peak.add(at);
  expect(peak.max).toBe(4);
});

test("the chart shows every strategy with its figures", () => {
  const simulation = simulate(short, rules);
  const svg = drawChart(simulation);

  for (const { label, requestsWhileDown } of simulation.results) {
    expect(svg).toContain(`>${label}<`);
    expect(svg).toContain(`>${requestsWhileDown.toLocaleString("en")}<`);
  }
  expect(svg).not.toMatch(/NaN|Infinity|undefined/);
});
