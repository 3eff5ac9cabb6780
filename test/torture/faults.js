import { pause } from "./polling.js";
import { registerLimitedTenant } from "./registration.js";

/** The gateway's leases last this much longer than the destination's timeout. */
const LEASE_GRACE_MS = 5000;

/** Accepting an event, queueing a delivery and recording a result each insert into one of these. */
const TABLES = ["events", "deliveries", "delivery_queue", "attempts"];

/**
 * The kinds of fault. Two faults may overlap unless they share a target. A graceful fault must do
 * no harm, so the checker does not accept it as the cause of a duplicate or a lost attempt.
 */
const KINDS = [
  { kind: "kill worker", targets: oneWorker, inject: restartBy("SIGKILL") },
  { kind: "freeze worker", targets: oneWorker, inject: freeze },
  { kind: "kill api", targets: ({ processes }) => [processes.api], inject: restartBy("SIGKILL") },
  { kind: "stop worker", targets: oneWorker, inject: restartBy("SIGTERM"), isGraceful: true },
  { kind: "cut receivers", targets: ({ receivers }) => [receivers], inject: cutReceivers },
  { kind: "fail writes", targets: theDatabase, inject: failWrites },
  { kind: "hold lock", targets: theDatabase, inject: holdLock },
  { kind: "kill all", targets: ({ processes }) => processes.all, inject: restartBy("SIGKILL") },
  { kind: "cut database", on: "postgres", targets: theDatabase, inject: cutDatabase },
  {
    kind: "crash database",
    on: "postgres",
    targets: theDatabase,
    inject: ({ database }) => database.crashAndRestart(),
  },
];

/** A rolling upgrade from the release of format 1. */
export const UPGRADE = {
  kind: "upgrade",
  targets: ({ processes, database }) => [...processes.all, database],
  async inject(context) {
    for (const gateway of context.processes.all.toReversed()) {
      await gateway.stop("SIGTERM");
      gateway.releasedBin = undefined;
      await gateway.start();
    }
    await registerLimitedTenant(context);
  },
};

export function faultKindsOn(engine) {
  return KINDS.filter(({ on = engine }) => on === engine);
}

function oneWorker({ processes }, randomValue) {
  return [pick(processes.workers, randomValue)];
}

function theDatabase({ database }) {
  return [database];
}

function pick(choices, randomValue) {
  return choices[Math.floor(randomValue * choices.length)];
}

function restartBy(signalName) {
  return async (_context, targets) => {
    await Promise.all(targets.map((target) => target.stop(signalName)));
    await Promise.all(targets.map((target) => target.start()));
  };
}

async function freeze({ timeoutMs, signal }, [worker]) {
  worker.sendSignal("SIGSTOP");
  await pause(timeoutMs + LEASE_GRACE_MS + 1000, signal);
  worker.sendSignal("SIGCONT");
}

/** Format 1 has another name for the queue. */
function currentNameOf(table, { api }) {
  return api.releasedBin && table === "delivery_queue" ? "queue" : table;
}

function holdLock({ database, processes }) {
  return database.holdLock(currentNameOf("delivery_queue", processes));
}

async function failWrites({ database, processes, signal }, _targets, randomValue) {
  await database.breakInserts(currentNameOf(pick(TABLES, randomValue), processes));
  await pause(1000, signal);
  await database.restoreInserts();
}

function cutReceivers({ receivers, signal }) {
  return repeatedly(() => {
    for (const receiver of receivers.values()) receiver.cutConnections();
  }, signal);
}

function cutDatabase({ database, signal }) {
  return repeatedly(database.cutConnections, signal);
}

/** Cuts three times, because a single cut would often find every connection idle. */
async function repeatedly(cut, signal) {
  for (let count = 0; count < 3; count += 1) {
    await cut();
    await pause(150, signal);
  }
}
