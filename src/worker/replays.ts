import type { Logger } from "../model/logger.ts";
import type { Store } from "../operations/store.ts";
import type { LoopStep } from "./background-loop.ts";
import { runDueStep, type SteppedWork } from "./stepped-work.ts";

/** Advances bulk replays. Live traffic gets half of the database's time meanwhile. */
export function runReplaysStep(store: Store, pollMs: number | undefined, logger: Logger): LoopStep {
  const replays: SteppedWork = {
    table: "bulkReplays",
    noun: "replay",
    runStep: async (id) => store.runReplayStep(await store.planReplayStep(id)),
    restShare: 1,
  };
  return runDueStep(store, logger, replays, pollMs);
}
