import type { Rules } from "../../policy/rules.ts";
import { PeakCounter } from "../peak-counter.ts";
import type { MixRun, SentRequest } from "./run-mix.ts";

/** How a sender served the good events of a mix: those that the healthy receiver would take. */
export interface MixMeasures {
  /** From the first success of the healthy receiver until no good delivery is late. */
  catchUpMs: number;
  /** The backlog at that success, over the receiver's spare capacity. */
  leastCatchUpMs: number;
  /** From acceptance to arrival, for good events accepted once the sender has caught up. */
  p95AfterMs: number;
  /** The same for those accepted while the receiver was in trouble, from when it became healthy. */
  p95OfTroubleMs: number;
  /** Requests that did not succeed, in the whole run. */
  failedRequests: number;
  /** Requests in the busiest second. */
  peakPerSecond: number;
}

/** A delivery is late once it has been due for this long. */
const LATE_AFTER_MS = 1000;
/** About how long a slot of the window stays empty between two requests. */
const CYCLE_MS = 10;

export function measure(run: MixRun, rules: Rules): MixMeasures {
  const { mix, events, requests, endedAt } = run;
  const good = requests.filter(({ event }) => !events.isBad(event));
  const foundAt = good.find((it) => it.succeeded && it.sentAt >= mix.healthyAt)?.sentAt ?? endedAt;
  const caughtUpAt = firstTimeWithNoneLate(run, good, foundAt);

  const arrivals = new Map(good.filter((it) => it.succeeded).map((it) => [it.event, it.sentAt]));
  const delaysOf = (from: number, until: number, since: number) =>
    eventsBetween(run, from, until)
      .filter((event) => !events.isBad(event))
      .map((event) => (arrivals.get(event) ?? endedAt) - Math.max(since, events.traffic(event)))
      .map((delayMs) => Math.max(0, delayMs));

  return {
    catchUpMs: caughtUpAt - foundAt,
    leastCatchUpMs: (1000 * backlogAt(run, foundAt)) / spareCapacity(run, rules),
    p95AfterMs: p95(delaysOf(caughtUpAt, endedAt - LATE_AFTER_MS, 0)),
    p95OfTroubleMs: p95(delaysOf(mix.troubleStartsAt, mix.healthyAt, mix.healthyAt)),
    failedRequests: requests.filter(({ succeeded }) => !succeeded).length,
    peakPerSecond: peakPerSecond(requests),
  };
}

/** The property: a lane catches up within 1.5 times the least possible time, plus 10 s. */
export function catchesUpInTime({ catchUpMs, leastCatchUpMs }: MixMeasures): boolean {
  return catchUpMs <= 1.5 * leastCatchUpMs + 10_000;
}

/** The property: events that the receiver would take are not held up by those it would not. */
export function staysPrompt({ p95AfterMs }: MixMeasures): boolean {
  return p95AfterMs < 2000;
}

function firstTimeWithNoneLate(run: MixRun, good: SentRequest[], from: number): number {
  const tried = new Set(good.map(({ event }) => event));
  const neverTried = eventsBetween(run, 0, run.endedAt)
    .filter((event) => !run.events.isBad(event) && !tried.has(event))
    .map((event) => ({ dueAt: run.events.traffic(event), sentAt: run.endedAt }));
  const neverRetried = run.waitingRetries
    .filter(({ event }) => !run.events.isBad(event))
    .map(({ dueAt }) => ({ dueAt, sentAt: run.endedAt }));

  let time = from;
  for (const wait of [...good, ...neverTried, ...neverRetried].sort((a, b) => a.dueAt - b.dueAt)) {
    if (wait.dueAt + LATE_AFTER_MS <= time) time = Math.max(time, wait.sentAt);
  }
  return time;
}

/** Good events that have not arrived, and bad ones among them that no sender could avoid trying. */
function backlogAt(run: MixRun, time: number): number {
  const before = run.requests.filter(({ sentAt }) => sentAt < time);
  const tried = new Set(before.map(({ event }) => event));
  const arrived = new Set(before.filter((it) => it.succeeded).map(({ event }) => event));

  return eventsBetween(run, 0, time).filter((event) => {
    if (!run.events.isBad(event)) return !arrived.has(event);
    return run.mix.badEvents?.kind !== "batch" && !tried.has(event);
  }).length;
}

function spareCapacity({ mix }: MixRun, rules: Rules): number {
  const { badEvents } = mix;
  const hanging = badEvents?.failure === "hang" && "share" in badEvents ? badEvents.share : 0;
  const requestMs = CYCLE_MS + (1 - hanging) * mix.latencyMs + hanging * rules.timeoutMs;
  const capacity = Math.min(mix.rateLimit.perSecond, (1000 * rules.limits.concurrency) / requestMs);
  return capacity - mix.eventsPerSecond;
}

function eventsBetween({ events }: MixRun, from: number, until: number): number[] {
  const found: number[] = [];
  for (let event = 0; events.traffic(event) < until; event++) {
    if (events.traffic(event) >= from) found.push(event);
  }
  return found;
}

function peakPerSecond(requests: SentRequest[]): number {
  const peak = new PeakCounter(1000);
  for (const { sentAt } of requests) peak.add(sentAt);
  return peak.max;
}

function p95(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(0.95 * values.length)] ?? 0;
}
