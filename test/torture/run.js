import { setMaxListeners } from "node:events";
import { injectErasures } from "./erasures.js";
import { injectFaults } from "./fault-injector.js";
import { drain, readDeliveries } from "./final-state.js";
import { injectOutages } from "./outages.js";
import { produce } from "./producers.js";
import { setUpRun } from "./setup.js";

/**
 * Sets up, runs and cleans up one torture run, and returns the record for the checker. Throws after
 * `options.minutes`, or when `signal` aborts.
 */
export async function torture(options, { signal, onProgress = () => {} } = {}) {
  const controller = new AbortController();
  const abort = (reason) => controller.abort(reason);
  setMaxListeners(0, controller.signal);
  signal?.addEventListener("abort", () => abort(signal.reason));

  const timeoutError = new Error(`The run did not finish within ${options.minutes} minutes.`);
  const deadline = setTimeout(abort, options.minutes * 60_000, timeoutError);
  const cleanUps = [() => clearTimeout(deadline)];
  const defer = (cleanUp) => cleanUps.unshift(cleanUp);

  try {
    const context = await setUpRun(options, controller.signal, defer);
    const progress = setInterval(() => onProgress(context), 10_000);
    defer(() => clearInterval(progress));
    return await runWorkload({ ...context, abort }, options);
  } catch (error) {
    throw controller.signal.reason ?? error;
  } finally {
    abort();
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

async function runWorkload(context, options) {
  const { destinations, traffic, arrivals, processes, database } = context;
  const startedAt = Date.now();

  const [outages, faults, erasures] = await Promise.all([
    injectOutages(context),
    injectFaults(context, options),
    injectErasures(context),
    produce(context, options),
  ]);
  const resumedAt = Date.now();
  await resumePaused(context);
  await drain(context);
  const drainedAt = Date.now();

  return {
    destinations,
    events: traffic.events,
    arrivals,
    faults,
    outages,
    erasures,
    deliveries: await readDeliveries(context),
    leftInOutbox: await database.countOutbox(),
    crashes: processes.all.flatMap((gateway) => gateway.crashes),
    startedAt,
    resumedAt,
    drainedAt,
  };
}

async function resumePaused({ api, destinations }) {
  for (const { id, startsPaused } of destinations) {
    if (startsPaused) await api.requestWithRetry("POST", `/v1/destinations/${id}/resume`, {});
  }
}
