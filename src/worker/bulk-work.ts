import type { Logger } from "../model/logger.ts";
import type { Store } from "../operations/store.ts";
import { BackgroundLoop, type LoopStep } from "./background-loop.ts";
import { runDueStep, type SteppedWork } from "./stepped-work.ts";

export interface BulkWork {
  /** Looks for a job or an erasure at once. */
  wake(): void;
  stop(): Promise<void>;
}

const POLL_MS = 1000;
const FREE_SHARE_WHILE_ERASING = 0.01;

/**
 * Starts the loops that finish what a request or an upgrade began: jobs, erasures, updates of a lane's
 * backlog, and the health of old lanes. They send nothing and run in every role, so they need no
 * worker.
 */
export function startBulkWork(store: Store, logger: Logger, pollIntervalMs?: number): BulkWork {
  const pollMs = pollIntervalMs ? 4 * pollIntervalMs : POLL_MS;
  const jobs = new BackgroundLoop("Running jobs", logger, runJobsStep(store, logger, pollMs));
  const erasures = new BackgroundLoop(
    "Erasing tenants",
    logger,
    runErasuresStep(store, logger, pollMs),
  );
  const updates = new BackgroundLoop("Updating backlogs", logger, updateBacklogs(store, pollMs));
  const health = new BackgroundLoop("Reading health from the history", logger, seedHealth(store));

  return {
    wake() {
      jobs.wake();
      erasures.wake();
    },
    async stop() {
      await Promise.all([jobs.stop(), erasures.stop(), updates.stop(), health.stop()]);
    },
  };
}

function runJobsStep(store: Store, logger: Logger, pollMs: number): LoopStep {
  async function runStep(id: string): Promise<void> {
    const step = await store.planJobStep(id);
    // Shrink before the job ends, so that a purge that is done has given its space back.
    if (step.shouldShrink) await store.shrink(0);
    await store.runJobStep(step);
  }

  const jobs: SteppedWork = { table: "bulkJobs", noun: "job", runStep, restShare: 0.5 };
  return runDueStep(store, logger, jobs, pollMs);
}

function runErasuresStep(store: Store, logger: Logger, pollMs: number): LoopStep {
  async function runStep(tenant: string): Promise<void> {
    const step = await store.planErasureStep(tenant);
    if (!step) return;
    // Shrinking at each step keeps SQLite's free list and checkpoints short.
    await store.shrink(step.isLast ? 0 : FREE_SHARE_WHILE_ERASING);
    await store.runErasureStep(step);
  }

  const erasures: SteppedWork = { table: "tenantErasures", noun: "removal", runStep, restShare: 1 };
  return runDueStep(store, logger, erasures, pollMs);
}

/** Only an upgrade leaves lanes without health, so this stops for good once it finds none. */
function seedHealth(store: Store): LoopStep {
  return async () => {
    const startedAt = performance.now();
    const laneIds = await store.findLanesWithoutHealth();
    if (laneIds.length === 0) return Infinity;

    await store.seedHealth(laneIds);
    return performance.now() - startedAt;
  };
}

/** Does one batch for each lane in turn, so a long or failing update does not stop the others. */
function updateBacklogs(store: Store, pollMs: number): LoopStep {
  let lastLaneId = 0;

  return async () => {
    const laneId = await store.nextLaneToUpdate(lastLaneId);
    if (laneId === null) return pollMs;

    lastLaneId = laneId;
    const startedAt = performance.now();
    await store.continueBacklogUpdate(laneId);
    // The lane is free for claims at least half of the time.
    return performance.now() - startedAt;
  };
}
