/**
 * Work that may be too long for one turn of the event loop, as a generator. It yields after every
 * millisecond or so, and not at all if its input is small.
 */
export type Steps<Result> = Generator<void, Result, void>;

/** How long all such work together may hold the event loop before I/O gets its turn. */
const TURN_MS = 3;

/** Each function runs one step of its work, and says whether that work has ended. */
const waiting: (() => boolean)[] = [];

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
    if (waiting.length === 0) setImmediate(runTurn);
    waiting.push(runStep);
  });
}

function runTurn(): void {
  const endsAt = performance.now() + TURN_MS;
  for (let runStep = waiting[0]; runStep && performance.now() < endsAt; runStep = waiting[0]) {
    const hasEnded = runStep();
    waiting.shift();
    if (!hasEnded) waiting.push(runStep);
  }
  if (waiting.length > 0) setImmediate(runTurn);
}
