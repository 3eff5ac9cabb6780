import { pause } from "./patience.js";

/** The gateway's leases last this much longer than the destination's timeout. */
const LEASE_GRACE_MS = 5000;

/** Accepting, queueing and settling each insert into one of these. */
const TABLES = ["events", "deliveries", "queue", "attempts"];

/**
 * The kinds of fault. Two faults may overlap unless they share a target. A graceful one must cost
 * nothing, so the checker takes it as no excuse.
 */
const KINDS = [
  { kind: "kill worker", targets: oneWorker, strike: restartBy("SIGKILL") },
  { kind: "freeze worker", targets: oneWorker, strike: freeze },
  { kind: "kill api", targets: ({ fleet }) => [fleet.api], strike: restartBy("SIGKILL") },
  { kind: "stop worker", targets: oneWorker, strike: restartBy("SIGTERM"), isGraceful: true },
  { kind: "cut receivers", targets: ({ receivers }) => [receivers], strike: cutReceivers },
  { kind: "fail writes", targets: theDatabase, strike: failWrites },
  { kind: "hold lock", targets: theDatabase, strike: ({ database }) => database.holdLock() },
  { kind: "kill all", targets: ({ fleet }) => fleet.members, strike: restartBy("SIGKILL") },
  { kind: "cut database", on: "postgres", targets: theDatabase, strike: cutDatabase },
  {
    kind: "crash database",
    on: "postgres",
    targets: theDatabase,
    strike: ({ database }) => database.crashAndRestart(),
  },
];

export function faultKindsOn(engine) {
  return KINDS.filter(({ on = engine }) => on === engine);
}

function oneWorker({ fleet }, luck) {
  return [pick(fleet.workers, luck)];
}

function theDatabase({ database }) {
  return [database];
}

function pick(choices, luck) {
  return choices[Math.floor(luck * choices.length)];
}

function restartBy(signalName) {
  return async (_world, members) => {
    await Promise.all(members.map((member) => member.stop(signalName)));
    await Promise.all(members.map((member) => member.start()));
  };
}

async function freeze({ timeoutMs, signal }, [worker]) {
  worker.send("SIGSTOP");
  await pause(timeoutMs + LEASE_GRACE_MS + 1000, signal);
  worker.send("SIGCONT");
}

async function failWrites({ database, signal }, _targets, luck) {
  await database.breakInserts(pick(TABLES, luck));
  await pause(1000, signal);
  await database.mendInserts();
}

function cutReceivers({ receivers, signal }) {
  return repeatedly(() => {
    for (const receiver of receivers.values()) receiver.cutConnections();
  }, signal);
}

function cutDatabase({ database, signal }) {
  return repeatedly(database.cutConnections, signal);
}

/** A single cut would often find every connection idle. */
async function repeatedly(cut, signal) {
  for (let count = 0; count < 3; count += 1) {
    await cut();
    await pause(150, signal);
  }
}
