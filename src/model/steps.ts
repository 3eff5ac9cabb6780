import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

/**
 * Work that may be too long for one turn of the event loop, as a generator. It yields after every
 * millisecond or so, and not at all if its input is small.
 */
export type Steps<Result> = Generator<void, Result, void>;

/** How long all such work together may hold the event loop before I/O gets its turn. */
const TURN_MS = 3;
const MAX_REST_MS = 50;

/** Each function runs one step of its work, and says whether that work has ended. */
const waiting: (() => boolean)[] = [];
let isRunning = false;

/**
 * Runs the first step at once, so that short work never waits. Long work takes turns with all other
 * long work in the process, so the event loop's delay does not grow with their number.
 */
export function runInSteps<Result>(steps: Steps<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    function runStep(): boolean {
      try {
        const step = steps.next();
        if (step.done) resolve(step.value);
        return step.done === true;
      } catch (error) {
        reject(error);
        return true;
      }
    }

    if (runStep()) return;
    waiting.push(runStep);
    if (!isRunning) void runWaiting();
  });
}

async function runWaiting(): Promise<void> {
  isRunning = true;
  let overrunMs = 0;
  while (waiting.length > 0) {
    // Time taken beyond a turn is given back. Node accepts one connection in each turn, so a run of
    // long turns would keep new connections waiting.
    await (overrunMs >= 1 ? sleep(Math.min(overrunMs, MAX_REST_MS)) : nextTurn());
    const endsAt = performance.now() + TURN_MS;
    do await runNextStep();
    while (waiting.length > 0 && performance.now() < endsAt);
    overrunMs = performance.now() - endsAt;
  }
  isRunning = false;
}

async function runNextStep(): Promise<void> {
  const runStep = waiting.shift();
  if (!runStep) return;

  // When work ends, let its caller continue first, so that the caller's time counts in this turn.
  if (runStep()) await new Promise((resume) => process.nextTick(resume));
  else waiting.push(runStep);
}
