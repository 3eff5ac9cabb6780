import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 25;

/** A failure that no fault explains, so trying again would only hide it. */
export class Unexpected extends Error {}

export function pause(ms, signal) {
  return sleep(ms, null, { signal });
}

export async function until(condition, signal, pollMs = POLL_MS) {
  while (!(await condition())) await pause(pollMs, signal);
}

/** Repeats an action that faults can break, until it works. */
export async function persist(action, signal, pollMs = 100) {
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (error instanceof Unexpected) throw error;
      await pause(pollMs, signal);
    }
  }
}
