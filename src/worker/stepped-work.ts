import { messageOf, printable } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";
import type { SteppedTable } from "../operations/queue/stepped-work.ts";
import type { Store } from "../operations/store.ts";
import type { LoopStep } from "./background-loop.ts";

/** A kind of work that is stored, and advances one transaction at a time. */
export interface SteppedWork {
  table: SteppedTable;
  /** What one is called in the log. */
  noun: string;
  runStep(id: string): Promise<void>;
  /** The sleep after a step, as a share of the step's duration. It leaves time for live traffic. */
  restShare: number;
}

const POLL_MS = 1000;

/**
 * Runs the next step of whichever of them is due. One that fails is postponed with its cause,
 * so the others go on. Every process does this; there is no leader.
 */
export function runDueStep(
  store: Store,
  logger: Logger,
  { table, noun, runStep, restShare }: SteppedWork,
  pollMs = POLL_MS,
): LoopStep {
  return async () => {
    const next = await store.nextDueStep(table);
    if (!next || next.dueInMs > 0) return Math.min(next?.dueInMs ?? pollMs, pollMs);

    const { id } = next;
    const startedAt = performance.now();
    try {
      await runStep(id);
      return (performance.now() - startedAt) * restShare;
    } catch (error) {
      const message = printable(messageOf(error));
      const durationMs = performance.now() - startedAt;
      if ((await store.postponeStep(table, id, { message, durationMs })) === 1) {
        logger.error({ [`${noun}Id`]: id, err: error }, `A ${noun} failed, and will keep trying`);
      }
      return 0;
    }
  };
}
