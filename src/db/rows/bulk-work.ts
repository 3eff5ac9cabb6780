import type { Replay } from "../../model/replay.ts";

/** The columns of work that any process may advance, one step at a time. */
interface SteppedRow {
  nextStepAt: number;
  /** How many steps in a row have failed. */
  failures: number;
  /** Why the last step failed. Null once a step succeeds. */
  error: string | null;
}

export interface ReplayRow extends SteppedRow {
  id: string;
  kind: Replay["kind"];
  status: Replay["status"];
  /** It lists its matches as items, and then sends them. If cancelled, it releases the rest. */
  phase: "selecting" | "sending" | "releasing" | "ended";
  /** Set if a portal token or a tenant's key started it. */
  tenant: string | null;
  /** 1 if a tenant's key did. */
  isByKey: 0 | 1;
  /** JSON of `ReplayFilter` or `BackfillFilter`. */
  filter: string;
  perSecond: number;
  total: number;
  replayed: number;
  skipped: number;
  /** JSON. */
  skippedBy: string;
  /** While selecting, the last delivery or event that was read. Then the last item's event. */
  cursor: string;
  /** JSON of the `Bucket` that paces its first attempts. */
  bucket: string;
  createdAt: number;
  finishedAt: number | null;
}

/** A match that a replay has selected, and has not yet queued or skipped. */
export interface ReplayItemRow {
  replayId: string;
  eventId: string;
  destinationId: string;
  /** Null in a backfill, which creates the delivery. */
  deliveryId: string | null;
  /** Null if the destination had been deleted. */
  laneId: number | null;
  orderingGroup: string | null;
}

/** A purge or a bulk cancel that runs in the background. */
export interface JobRow extends SteppedRow {
  id: string;
  status: "running" | "done" | "cancelled";
  /** Set if a tenant's key started it. */
  tenant: string | null;
  /** JSON of `JobRequest`. */
  input: string;
  /** JSON of `JobResult`: the counts so far. */
  result: string;
  /** The id of the last event or delivery that the job has handled. */
  cursor: string;
  createdAt: number;
  finishedAt: number | null;
}

/** The progress of erasing the tenant whose name is `id`. */
export interface ErasureRow extends SteppedRow {
  id: string;
  stage: string;
  cursor: string;
  createdAt: number;
}
