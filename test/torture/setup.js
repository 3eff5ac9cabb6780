import { createApiClient } from "./api.js";
import { createDestinations, settingsOf } from "./destinations.js";
import { createGatewayProcesses } from "./gateway-processes.js";
import { startPostgres } from "./postgres.js";
import { startReceiver } from "./receiver.js";
import { startSqlite } from "./sqlite.js";
import { Traffic } from "./traffic.js";

const ENGINES = { sqlite: startSqlite, postgres: startPostgres };

/**
 * The destinations' timeout. It is short with faults, because the run then has to wait for leases
 * to expire. Without faults it is so long that even a slow machine never reaches it.
 */
const TIMEOUT_MS = { withFaults: 2000, without: 60_000 };

/**
 * Starts the database, the gateway and the receivers, and passes each one's clean-up to `defer`.
 */
export async function setUpRun({ engine, events, faults, workers, seed }, signal, defer) {
  const timeoutMs = faults > 0 ? TIMEOUT_MS.withFaults : TIMEOUT_MS.without;
  const destinations = createDestinations(timeoutMs);

  const database = await ENGINES[engine](signal);
  defer(database.destroy);

  const processes = createGatewayProcesses(database.location, workers, signal);
  defer(processes.kill);
  signal.addEventListener("abort", processes.kill);
  await processes.start();

  const api = createApiClient(processes.api, signal);
  const receivers = new Map();
  const arrivals = [];
  for (const destination of destinations) {
    const receiver = await startReceiver(destination, seed, (arrival) => arrivals.push(arrival));
    defer(receiver.close);
    receivers.set(destination.id, receiver);
    await register(api, destination, receiver);
  }

  const traffic = new Traffic(events, destinations, seed);
  return {
    database,
    processes,
    api,
    destinations,
    receivers,
    arrivals,
    traffic,
    timeoutMs,
    signal,
  };
}

async function register(api, destination, { url, secret }) {
  const path = `/v1/destinations/${destination.id}`;
  await api.requestWithRetry("PUT", path, { url, secret, ...settingsOf(destination) });
  if (destination.startsPaused) await api.requestWithRetry("POST", `${path}/pause`, {});
}
