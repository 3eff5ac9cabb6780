import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 25;

/** A failure that no injected fault can cause. It is not retried, because that would hide it. */
export class UnexpectedError extends Error {}

export function pause(ms, signal) {
  return sleep(ms, null, { signal });
}

export async function until(condition, signal, pollMs = POLL_MS) {
  while (!(await condition())) await pause(pollMs, signal);
}

/** Retries an action that injected faults can make fail, until it succeeds. */
export async function retryUntilSuccess(action, signal, pollMs = 100) {
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (error instanceof UnexpectedError) throw error;
      await pause(pollMs, signal);
    }
  }
}
