import { setMaxListeners } from "node:events";
import { drain, readDeliveries } from "./aftermath.js";
import { causeMayhem } from "./mayhem.js";
import { causeOutages } from "./outages.js";
import { produce } from "./producers.js";
import { buildWorld } from "./world.js";

/**
 * One whole run, from nothing back to nothing. Returns the record for the checker. It gives up
 * after `options.minutes`, or when `signal` aborts.
 */
export async function torture(options, { signal, onProgress = () => {} } = {}) {
  const ending = new AbortController();
  const abort = (reason) => ending.abort(reason);
  setMaxListeners(0, ending.signal);
  signal?.addEventListener("abort", () => abort(signal.reason));

  const overdue = new Error(`The run did not finish within ${options.minutes} minutes.`);
  const deadline = setTimeout(abort, options.minutes * 60_000, overdue);
  const undoings = [() => clearTimeout(deadline)];
  const defer = (undo) => undoings.unshift(undo);

  try {
    const world = await buildWorld(options, ending.signal, defer);
    const progress = setInterval(() => onProgress(world), 10_000);
    defer(() => clearInterval(progress));
    return await play({ ...world, abort }, options);
  } catch (error) {
    throw ending.signal.reason ?? error;
  } finally {
    abort();
    for (const undo of undoings) await undo();
  }
}

async function play(world, options) {
  const { destinations, traffic, arrivals, fleet, database } = world;
  const startedAt = Date.now();

  const [outages, faults] = await Promise.all([
    causeOutages(world),
    causeMayhem(world, options),
    produce(world, options),
  ]);
  const resumedAt = Date.now();
  await resumePaused(world);
  await drain(world);
  const drainedAt = Date.now();

  return {
    destinations,
    events: traffic.events,
    arrivals,
    faults,
    outages,
    deliveries: await readDeliveries(world),
    leftInOutbox: await database.countOutbox(),
    crashes: fleet.members.flatMap((member) => member.crashes),
    startedAt,
    resumedAt,
    drainedAt,
  };
}

async function resumePaused({ api, destinations }) {
  for (const { id, startsPaused } of destinations) {
    if (startsPaused) await api.insist("POST", `/v1/destinations/${id}/resume`, {});
  }
}
