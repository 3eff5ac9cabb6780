import { collectDefaultMetrics, Histogram, Registry } from "prom-client";

/** Each sample wakes an idle process. A stall that is longer than this is always seen. */
const SAMPLE_INTERVAL_MS = 250;

/** prom-client's own sampler cannot be turned off, so it gets an interval that costs nothing. */
const UNUSED_SAMPLER_INTERVAL_MS = 24 * 60 * 60 * 1000;

/**
 * prom-client's lag gauges count the sampling interval as lag, and each scrape resets them. Its
 * `_total` gauges break Prometheus's naming rules. The labels of its `active` gauges come and go.
 */
const LEFT_OUT = /^nodejs_(eventloop_lag|active)_/;

const GC_KINDS = ["major", "minor", "incremental", "weakcb"];

let registry: Registry | undefined;

/**
 * The memory, processor time, open files and event loop delay of this process. Measuring starts at
 * the first call, so a process that is never scraped runs no timer for it.
 */
export function processMetrics(): Registry {
  registry ??= startMeasuring();
  return registry;
}

function startMeasuring(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: UNUSED_SAMPLER_INTERVAL_MS });
  for (const { name } of register.getMetricsAsArray()) {
    if (LEFT_OUT.test(name)) register.removeSingleMetric(name);
  }

  // Every series starts at 0, so that the set of series is fixed.
  const pauses = register.getSingleMetric("nodejs_gc_duration_seconds");
  if (pauses instanceof Histogram) for (const kind of GC_KINDS) pauses.zero({ kind });

  sampleEventLoopDelay(register);
  return register;
}

function sampleEventLoopDelay(register: Registry): void {
  const delay = new Histogram({
    name: "nodejs_eventloop_delay_seconds",
    help: "How late a timer ran, because the event loop was busy.",
    buckets: [0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5],
    registers: [register],
  });

  let sampledAt = performance.now();
  setInterval(() => {
    const now = performance.now();
    delay.observe(Math.max(0, now - sampledAt - SAMPLE_INTERVAL_MS) / 1000);
    sampledAt = now;
  }, SAMPLE_INTERVAL_MS).unref();
}
