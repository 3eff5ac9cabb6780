import { seededRandom } from "../support/random.js";
import { faultKindsOn } from "./faults.js";
import { pause, until } from "./patience.js";

const MIN_GAP_MS = 300;

/**
 * Spreads `faults` evenly over the traffic, and returns their record. The producers may run only
 * a little ahead of the next fault, so each one strikes a busy gateway however slow the machine.
 */
export async function causeMayhem(world, { engine, events, faults, seed }) {
  const { traffic, signal } = world;
  const step = events / (faults + 1);
  const busy = new Set();
  const strikes = [];

  for (const [index, fault] of planFaults(engine, faults, seed).entries()) {
    const targets = fault.targets(world, fault.luck);
    await until(() => targets.every((target) => !busy.has(target)), signal);

    traffic.allowance = Math.ceil((index + 1) * step);
    await until(() => traffic.acknowledged >= (index + 0.5) * step, signal, 5);

    const striking = strike(world, fault, targets, busy);
    striking.catch(world.abort);
    strikes.push(striking);
    await pause(MIN_GAP_MS, signal);
  }

  traffic.allowance = events;
  return Promise.all(strikes);
}

async function strike(world, fault, targets, busy) {
  const { kind, isGraceful = false, luck } = fault;
  const startedAt = Date.now();

  for (const target of targets) busy.add(target);
  await fault.strike(world, targets, luck);
  for (const target of targets) busy.delete(target);

  return { kind, isGraceful, startedAt, endedAt: Date.now() };
}

/** Deals from shuffled decks, so that every kind comes up before any comes up again. */
function planFaults(engine, count, seed) {
  const random = seededRandom(`${seed} faults`);
  const plan = [];
  while (plan.length < count) {
    const deck = faultKindsOn(engine).map((kind) => ({ ...kind, place: random(), luck: random() }));
    plan.push(...deck.sort((a, b) => a.place - b.place));
  }
  return plan.slice(0, count);
}
