import type { ReplayRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { OPERATOR, portalPrincipal } from "../../model/principal.ts";
import type { ReplayFilter } from "../../model/replay.ts";
import { nextMatches } from "../deliveries/filters.ts";
import { findLanesOfDeliveries, restart } from "../deliveries/restart.ts";
import { readQueueSummaries } from "../dispatch/next-due.ts";
import { lockReplays } from "../dispatch/replay-pacing.ts";
import { type LoadedLane, lockLanes } from "../queue/lanes.ts";
import { finishReplay } from "./replays.ts";

// A replay advances in steps. Each restarts a few deliveries and moves the cursor past them in one
// transaction, so any worker can take the next, and none is restarted twice.

export interface ReplayStep {
  replayId: string;
  /** The cursor that the step was planned from. */
  cursor: string;
  deliveryIds: string[];
  isLast: boolean;
}

const STEP_MS = 100;
const MAX_PER_STEP = 200;

/** A lane is behind when a restarted delivery has waited this long for its first attempt. */
const BEHIND_MS = 500;

/**
 * Finds the next deliveries to restart. It can be slow, so it is separate from the step's write.
 */
export async function planReplayStep(tx: Transaction, replayId: string): Promise<ReplayStep> {
  const { tenant, filter, createdAt, cursor, perSecond } = await tx.db
    .selectFrom("bulkReplays")
    .selectAll()
    .where("id", "=", replayId)
    .executeTakeFirstOrThrow();

  const size = Math.min(Math.ceil((perSecond * STEP_MS) / 1000), MAX_PER_STEP);
  const selection = { filter: JSON.parse(filter), startedAt: createdAt };
  // The replay sees only what the principal that started it could see.
  const principal = tenant === null ? OPERATOR : portalPrincipal(tenant);
  const ids = await nextMatches({ ...tx, principal }, selection, cursor, size + 1);
  return { replayId, cursor, deliveryIds: ids.slice(0, size), isLast: ids.length <= size };
}

export async function runReplayStep(tx: Transaction, planned: ReplayStep): Promise<void> {
  const { now } = tx;
  const { step, deliveries, lanes } = await lockStep(tx, planned);

  const [replay] = await lockReplays(tx, [step.replayId]);
  if (replay?.status !== "running" || replay.cursor !== step.cursor) return;

  const filter: ReplayFilter = JSON.parse(replay.filter);
  if (await mustWait(tx, lanes, filter)) {
    const waiting = { id: replay.id, nextStepAt: now + STEP_MS, failures: 0, error: null };
    return tx.dialect.update("bulkReplays", "id", [waiting]);
  }

  const open = new Set(lanes.flatMap(({ id, status }) => (acceptsReplays(status) ? [id] : [])));
  const replayed = await restart(
    tx,
    deliveries.flatMap(({ id, laneId }) => (laneId && open.has(laneId) ? [{ id, laneId }] : [])),
    { replayId: replay.id, status: filter.status, finishedBy: replay.createdAt },
  );

  const next = afterStep(replay, step, replayed, now);
  if (step.isLast) await finishReplay(tx, next);
  else await tx.dialect.update("bulkReplays", "id", [next]);
}

/**
 * Locks the step's lanes, and waits only for the first: waiting for a later one would stall the
 * lanes that are already held. The step ends before the first delivery whose lane is busy.
 */
async function lockStep(tx: Transaction, step: ReplayStep) {
  const deliveries = await findLanesOfDeliveries(tx, step.deliveryIds);
  const laneIds = [...new Set(deliveries.flatMap(({ laneId }) => laneId ?? []))];
  const lanes = await lockLanes(tx, laneIds.slice(0, 1), laneIds.slice(1));

  const held = new Set(lanes.map(({ id }) => id));
  const busy = deliveries.find(({ laneId }) => laneId !== null && !held.has(laneId));
  if (!busy) return { step, deliveries, lanes };

  return {
    step: { ...step, deliveryIds: step.deliveryIds.filter((id) => id < busy.id), isLast: false },
    deliveries: deliveries.filter(({ id }) => id < busy.id),
    lanes,
  };
}

function acceptsReplays(status: LoadedLane["status"]): boolean {
  return status === "active" || status === "paused";
}

/**
 * Whether the replay should wait for its lanes to catch up. Queueing only a little ahead means that
 * cancelling a replay stops its traffic. A lane that is paused, held or open does not count as
 * behind, unless the replay is for that destination alone: it would stall the other destinations.
 */
async function mustWait(tx: Transaction, lanes: LoadedLane[], filter: ReplayFilter) {
  const { now } = tx;
  const summaries = await readQueueSummaries(
    tx,
    lanes.map(({ id }) => id),
  );
  const isBehind = ({ id, status, state }: LoadedLane) => {
    const isSending =
      status === "active" && state.breaker.state === "closed" && state.heldUntil <= now;
    const waitedMs = now - (summaries.get(id)?.firstReplay ?? now);
    return waitedMs > BEHIND_MS && (isSending || filter.destinationId !== undefined);
  };
  return lanes.length > 0 && lanes.every(isBehind);
}

function afterStep(replay: ReplayRow, step: ReplayStep, restarted: number, now: number): ReplayRow {
  const replayed = replay.replayed + restarted;
  const seen = replay.replayed + replay.skipped + step.deliveryIds.length;
  // A delivery that was finishing as the replay began may have been missed by the count.
  const total = Math.max(replay.total, seen);
  const spentMs = Math.round((restarted * 1000) / replay.perSecond);

  return {
    ...replay,
    status: step.isLast ? "done" : "running",
    total,
    replayed,
    skipped: (step.isLast ? total : seen) - replayed,
    cursor: step.deliveryIds.at(-1) ?? step.cursor,
    nextStepAt: Math.max(replay.nextStepAt, now - STEP_MS) + spentMs,
    failures: 0,
    error: null,
  };
}
