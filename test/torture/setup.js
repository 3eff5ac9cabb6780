import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildReleased } from "../upgrade/released.js";
import { createApiClient } from "./api.js";
import { createDestinations, LEAVING } from "./destinations.js";
import { createGatewayProcesses } from "./gateway-processes.js";
import { startPostgres } from "./postgres.js";
import { startReceiver } from "./receiver.js";
import { registerDefaultTenant, registerLimitedTenant } from "./registration.js";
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
export async function setUpRun({ engine, events, faults, workers, seed, upgrade }, signal, defer) {
  const timeoutMs = faults > 0 || upgrade ? TIMEOUT_MS.withFaults : TIMEOUT_MS.without;
  const destinations = createDestinations(timeoutMs);

  const database = await ENGINES[engine](signal);
  defer(database.destroy);

  const releasedBin = upgrade ? buildReleasedProgram(defer) : undefined;
  const processes = createGatewayProcesses(database.location, workers, signal, releasedBin);
  defer(processes.kill);
  signal.addEventListener("abort", processes.kill);
  await processes.start();

  const receivers = new Map();
  const arrivals = [];
  for (const destination of destinations) {
    const receiver = await startReceiver(destination, seed, (arrival) => arrivals.push(arrival));
    defer(receiver.close);
    receivers.set(destination.id, receiver);
  }
  const leavingReceiver = await startReceiver(LEAVING, seed, () => {});
  defer(leavingReceiver.close);

  const context = {
    database,
    processes,
    api: createApiClient(processes.api, signal),
    destinations,
    receivers,
    leavingReceiver,
    arrivals,
    traffic: new Traffic(events, seed),
    timeoutMs,
    signal,
  };
  await registerDefaultTenant(context);
  if (!upgrade) await registerLimitedTenant(context);
  return context;
}

function buildReleasedProgram(defer) {
  const folder = mkdtempSync(join(tmpdir(), "reknock-torture-"));
  defer(() => rmSync(folder, { recursive: true, force: true }));
  return buildReleased(folder);
}
