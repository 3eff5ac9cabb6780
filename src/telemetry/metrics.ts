import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { CommitEffects } from "../db/transaction.ts";
import { isTemporary } from "../model/errors.ts";
import { timeOfId } from "../model/ids.ts";
import type { Status } from "../model/status.ts";
import { withDatabaseTimeout } from "../model/timeout.ts";
import type { Store } from "../operations/store.ts";
import { ERROR_KINDS } from "../policy/classification.ts";
import { DEAD_REASONS } from "../policy/decision.ts";
import { processMetrics } from "./process-metrics.ts";
import { StatusReader } from "./status-reader.ts";

// No label contains a caller's text, so the number of series is fixed.

interface ProcessHealth {
  assertReady(): Promise<void>;
  stuckLanes(): unknown[];
}

const SOURCES = ["api", "inbound", "system"] as const;
const OUTCOMES = ["2xx", "3xx", "4xx", "429", "5xx", ...ERROR_KINDS];

/** With the wait for a key's lookup, this stays under the 10 s that Prometheus gives a scrape. */
const STATUS_TIMEOUT_MS = 5000;

/**
 * Prometheus metrics. Counters and histograms are per process. Gauges are read from the database.
 */
export class Metrics {
  readonly #status: StatusReader;
  readonly #health: ProcessHealth;
  readonly #ofProcess = new Registry();

  readonly #accepted = this.#counter("events_accepted", "Events stored.", "source", SOURCES);
  readonly #attempts = this.#counter("attempts", "Requests made.", "outcome", OUTCOMES);
  readonly #givenUp = this.#counter("given_up", "Dead letters made.", "reason", DEAD_REASONS);
  readonly #refused = new Counter({
    name: "reknock_inbound_refused_total",
    help: "Requests that a source refused.",
    registers: [this.#ofProcess],
  });
  readonly #attemptDuration = this.#histogram(
    "attempt_duration",
    "How long requests took.",
    [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60],
  );
  readonly #deliveryTime = this.#histogram(
    "accept_to_delivery",
    "From accepting an event to its success at a destination.",
    [0.01, 0.05, 0.25, 1, 5, 30, 300, 3600, 21_600, 86_400],
  );

  constructor(store: Store, health: ProcessHealth, clock?: () => number) {
    this.#status = new StatusReader(store, clock);
    this.#health = health;
    store.onCommit((effects) => this.#count(effects));
  }

  get contentType(): string {
    return this.#ofProcess.contentType;
  }

  countRefusal(): void {
    this.#refused.inc();
  }

  /** While the database is down, its gauges are left out and `reknock_store_up` is 0. */
  async text(): Promise<string> {
    const [status, isReady] = await Promise.all([
      withDatabaseTimeout(this.#status.read(), STATUS_TIMEOUT_MS).catch((error) => {
        if (isTemporary(error)) return null;
        throw error;
      }),
      this.#health.assertReady().then(
        () => true,
        () => false,
      ),
    ]);
    const gauges = gaugesOf(status, isReady, this.#health.stuckLanes().length);
    return Registry.merge([this.#ofProcess, gauges, processMetrics()]).metrics();
  }

  #count({ at, accepted, attempts, deadLetters }: CommitEffects): void {
    for (const source of SOURCES) {
      if (accepted[source] > 0) this.#accepted.inc({ source }, accepted[source]);
    }
    for (const { reason, count } of deadLetters) this.#givenUp.inc({ reason }, count);

    for (const { statusCode, errorKind, durationMs, status, deliveryId } of attempts) {
      this.#attempts.inc({ outcome: errorKind ?? statusLabel(statusCode ?? 0) });
      if (errorKind !== "interrupted") this.#attemptDuration.observe(durationMs / 1000);
      if (status !== "succeeded") continue;
      this.#deliveryTime.observe(Math.max(0, at - timeOfId(deliveryId)) / 1000);
    }
  }

  /** Every series starts at 0, so that `increase()` sees its first step. */
  #counter(name: string, help: string, label: string, values: readonly string[]): Counter {
    const options = { help, labelNames: [label], registers: [this.#ofProcess] };
    const counter = new Counter({ name: `reknock_${name}_total`, ...options });
    for (const value of values) counter.inc({ [label]: value }, 0);
    return counter;
  }

  #histogram(name: string, help: string, buckets: number[]): Histogram {
    const options = { help, buckets, registers: [this.#ofProcess] };
    return new Histogram({ name: `reknock_${name}_seconds`, ...options });
  }
}

function statusLabel(statusCode: number): string {
  return statusCode === 429 ? "429" : `${Math.min(Math.floor(statusCode / 100), 5)}xx`;
}

function gaugesOf(status: Status | null, isReady: boolean, stuckLanes: number): Registry {
  const registry = new Registry();
  const gauge = (name: string, help: string, labelNames: string[] = []) =>
    new Gauge({ name: `reknock_${name}`, help, labelNames, registers: [registry] });

  gauge("ready", "Whether this process passes /readyz.").set(isReady ? 1 : 0);
  gauge("stuck_lanes", "Destinations that this process cannot work on.").set(stuckLanes);
  gauge("store_up", "Whether the database answers.").set(status ? 1 : 0);
  if (!status) return registry;

  const { backlog, oldestDueAt, destinations, deadLetters, sources, outbox, time } = status;
  gauge("mismatched_defaults", "Default flags on which processes disagree.").set(
    status.mismatchedDefaults.length,
  );
  const oldestDueMs = Date.parse(time) - Date.parse(oldestDueAt ?? time);
  gauge("backlog", "Pending deliveries.").set(backlog);
  gauge("oldest_due_age_seconds", "How long a delivery has been due.").set(oldestDueMs / 1000);
  gauge("open_breakers", "Breakers that are not closed.").set(destinations.openBreakers);
  gauge("disabled_destinations", "Destinations that are disabled.").set(destinations.disabled);
  gauge("failing_destinations", "Destinations that are failing.").set(destinations.failing);
  gauge("degraded_destinations", "Destinations that are degraded.").set(destinations.degraded);
  gauge("refusing_sources", "Sources that refuse every request.").set(sources.refusing);
  gauge("unrouted_sources", "Sources that feed no destination.").set(sources.unrouted);
  gauge("outbox_set_aside", "Outbox rows that could not become events.").set(outbox.setAside);

  const dead = gauge("dead_letters", "Dead letters that are stored.", ["reason"]);
  for (const reason of DEAD_REASONS) dead.set({ reason }, deadLetters[reason]);
  return registry;
}
