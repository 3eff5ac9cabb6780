import { apiOf } from "./api.js";
import { castDestinations, settingsOf } from "./destinations.js";
import { newFleet } from "./fleet.js";
import { startPostgres } from "./postgres.js";
import { startReceiver } from "./receiver.js";
import { startSqlite } from "./sqlite.js";
import { Traffic } from "./traffic.js";

const ENGINES = { sqlite: startSqlite, postgres: startPostgres };

/** Short where faults make the run wait out leases. Otherwise too long for any machine to miss. */
const TIMEOUT_MS = { withFaults: 2000, without: 60_000 };

/** Starts the database, the gateway and the receivers. `defer` is given the undoing of each. */
export async function buildWorld({ engine, events, faults, workers, seed }, signal, defer) {
  const timeoutMs = faults > 0 ? TIMEOUT_MS.withFaults : TIMEOUT_MS.without;
  const destinations = castDestinations(timeoutMs);

  const database = await ENGINES[engine](signal);
  defer(database.destroy);

  const fleet = newFleet(database.location, workers, signal);
  defer(fleet.kill);
  signal.addEventListener("abort", fleet.kill);
  await fleet.start();

  const api = apiOf(fleet.api, signal);
  const receivers = new Map();
  const arrivals = [];
  for (const destination of destinations) {
    const receiver = await startReceiver(destination, seed, (arrival) => arrivals.push(arrival));
    defer(receiver.close);
    receivers.set(destination.id, receiver);
    await register(api, destination, receiver);
  }

  const traffic = new Traffic(events, destinations, seed);
  return { database, fleet, api, destinations, receivers, arrivals, traffic, timeoutMs, signal };
}

async function register(api, destination, { url, secret }) {
  const path = `/v1/destinations/${destination.id}`;
  await api.insist("PUT", path, { url, secret, ...settingsOf(destination) });
  if (destination.startsPaused) await api.insist("POST", `${path}/pause`, {});
}
