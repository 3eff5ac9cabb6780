import { seededRandom } from "../support/random.js";
import { faultKindsOn, UPGRADE } from "./faults.js";
import { pause, until } from "./polling.js";

const MIN_GAP_MS = 300;

/**
 * Injects `faults` faults, spread evenly over the traffic, and returns when each started and ended.
 * The producers may run only a little ahead of the next fault, so that every fault hits a busy
 * gateway, however slow the machine is.
 */
export async function injectFaults(context, { engine, events, faults, seed, upgrade }) {
  const { traffic, signal } = context;
  const plan = planFaults(engine, faults, seed);
  if (upgrade) plan.splice(faults / 2, 0, UPGRADE);
  const eventsPerFault = events / (plan.length + 1);
  const busyTargets = new Set();
  const injections = [];

  for (const [index, fault] of plan.entries()) {
    const targets = fault.targets(context, fault.randomValue);
    await until(() => targets.every((target) => !busyTargets.has(target)), signal);

    traffic.limit = Math.ceil((index + 1) * eventsPerFault);
    await until(() => traffic.acknowledged >= (index + 0.5) * eventsPerFault, signal, 5);

    const injection = runFault(context, fault, targets, busyTargets);
    injection.catch(context.abort);
    injections.push(injection);
    await pause(MIN_GAP_MS, signal);
  }

  traffic.limit = events;
  return Promise.all(injections);
}

async function runFault(context, fault, targets, busyTargets) {
  const { kind, isGraceful = false, randomValue } = fault;
  const startedAt = Date.now();

  for (const target of targets) busyTargets.add(target);
  await fault.inject(context, targets, randomValue);
  for (const target of targets) busyTargets.delete(target);

  return { kind, isGraceful, startedAt, endedAt: Date.now() };
}

/** Plans faults in shuffled rounds, so that every kind occurs once before any kind repeats. */
function planFaults(engine, count, seed) {
  const random = seededRandom(`${seed} faults`);
  const plan = [];
  while (plan.length < count) {
    const round = faultKindsOn(engine).map((kind) => ({
      ...kind,
      sortKey: random(),
      randomValue: random(),
    }));
    plan.push(...round.sort((a, b) => a.sortKey - b.sortKey));
  }
  return plan.slice(0, count);
}
