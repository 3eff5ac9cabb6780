import { takeNamedLock } from "../../db/metadata.ts";
import type { ReplayRow } from "../../db/rows/bulk-work.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Replay } from "../../model/replay.ts";
import { restart } from "../deliveries/restart.ts";
import { readQueueSummaries } from "../dispatch/next-due.ts";
import { lockReplays } from "../dispatch/replay-pacing.ts";
import { type LoadedLane, tryLockLanes } from "../queue/lanes.ts";
import { waitForLanes } from "../queue/wait-for-lanes.ts";
import { sendMissedEvents } from "./backfill.ts";
import { itemsWithinStep } from "./backfill-filter.ts";
import { type Item, readItems, takeItems } from "./items.ts";
import { actingFor, finishReplay, requestOf } from "./replays.ts";

type Skipped = Replay["skippedBy"];

const STEP_MS = 100;
const MAX_PER_STEP = 200;

/** A lane is behind when a restarted delivery has waited this long for its first attempt. */
const BEHIND_MS = 500;

/** Queues or skips a replay's oldest items, as many as its pace allows in one step. */
export async function sendNextItems(tx: Transaction, read: ReplayRow): Promise<void> {
  const size = Math.min(Math.ceil((read.perSecond * STEP_MS) / 1000), MAX_PER_STEP);
  const next = await readItems(tx, read.id, read.cursor, size + 1);
  const paced = next.slice(0, size);
  const wanted = read.kind === "backfill" ? await itemsWithinStep(tx, paced) : paced;
  const { items, lanes } = await lockLanesOfItems(tx, read, wanted);

  // Another worker may have taken this step, or a caller may have cancelled the replay.
  const [replay] = await lockReplays(tx, [read.id]);
  if (replay?.phase !== "sending" || countSeen(replay) !== countSeen(read)) return;

  if (await mustWait(tx, lanes, replay)) {
    const waiting = { id: replay.id, nextStepAt: tx.now + STEP_MS, failures: 0, error: null };
    return tx.dialect.update("bulkReplays", "id", [waiting]);
  }

  const { open, skipped } = sortByLaneStatus(items, lanes);
  await takeItems(tx, replay.id, items, async () => {
    if (open.length > 0) Object.assign(skipped, await send(tx, replay, open));
  });

  const after = afterStep(replay, items, skipped, tx.now);
  if (items.length === next.length) await finishReplay(tx, afterLastStep(after));
  else await tx.dialect.update("bulkReplays", "id", [after]);
}

/**
 * Locks the items' lanes, and waits only for the first: waiting for a later one would stall the
 * lanes that are already held. The step ends before the first item whose lane is busy.
 */
async function lockLanesOfItems(tx: Transaction, { kind }: ReplayRow, items: Item[]) {
  const laneIds = [...new Set(items.flatMap(({ laneId }) => laneId ?? []))];
  if (laneIds.length === 0) return { items, lanes: [] };

  if (kind === "backfill") {
    await waitForLanes(tx, laneIds);
    await takeNamedLock(tx, "erasure");
  }
  await tx.dialect.lockLanes(laneIds.slice(0, 1), []);
  const { lanes, lockedIds } = await tryLockLanes(tx, laneIds);

  const busy = items.findIndex(({ laneId }) => laneId !== null && lockedIds.includes(laneId));
  return { items: busy < 0 ? items : items.slice(0, busy), lanes };
}

/**
 * Whether the replay should wait for its lanes to catch up. Queueing only a little ahead means that
 * cancelling a replay stops its traffic. A lane that is paused, held or open does not count as
 * behind, unless the replay is for that destination alone: it would stall the other destinations.
 */
async function mustWait(tx: Transaction, lanes: LoadedLane[], replay: ReplayRow) {
  const { now } = tx;
  const isForOneDestination = requestOf(replay).filter.destinationId !== undefined;
  const summaries = await readQueueSummaries(
    tx,
    lanes.map(({ id }) => id),
  );
  const isBehind = ({ id, status, state }: LoadedLane) => {
    const isSending =
      status === "active" && state.breaker.state === "closed" && state.heldUntil <= now;
    const waitedMs = now - (summaries.get(id)?.firstReplay ?? now);
    return waitedMs > BEHIND_MS && (isSending || isForOneDestination);
  };
  return lanes.length > 0 && lanes.every(isBehind);
}

function sortByLaneStatus(items: Item[], lanes: LoadedLane[]) {
  const statuses = new Map(lanes.map(({ id, status }) => [id, status]));
  const open: Item[] = [];
  const skipped: Skipped = {};
  for (const item of items) {
    const status = statuses.get(item.laneId ?? 0) ?? "deleted";
    if (status === "active" || status === "paused") open.push(item);
    else skipped[status] = (skipped[status] ?? 0) + 1;
  }
  return { open, skipped };
}

async function send(tx: Transaction, replay: ReplayRow, items: Item[]): Promise<Skipped> {
  const { kind, filter } = requestOf(replay);
  if (kind === "backfill") {
    return sendMissedEvents(actingFor(tx, replay), replay.id, filter.destinationId, items);
  }

  const restarted = await restart(
    tx,
    items.flatMap(({ deliveryId: id, laneId }) => (id && laneId ? [{ id, laneId }] : [])),
    { replayId: replay.id, status: filter.status, finishedBy: replay.createdAt },
  );
  return { changed: items.length - restarted };
}

function afterStep(before: ReplayRow, items: Item[], skipped: Skipped, now: number): ReplayRow {
  const replay = withSkipped(before, skipped);
  const sent = items.length - (replay.skipped - before.skipped);
  const spentMs = Math.round((sent * 1000) / replay.perSecond);

  return {
    ...replay,
    // A delivery that was finishing as the replay began may have been missed by the count.
    total: Math.max(replay.total, countSeen(replay) + sent),
    replayed: replay.replayed + sent,
    cursor: items.at(-1)?.eventId ?? replay.cursor,
    nextStepAt: Math.max(replay.nextStepAt, now - STEP_MS) + spentMs,
    failures: 0,
    error: null,
  };
}

/** What was counted and never became an item had changed before it was selected. */
function afterLastStep(replay: ReplayRow): ReplayRow {
  const changed = replay.total - countSeen(replay);
  return { ...withSkipped(replay, { changed }), status: "done", phase: "ended" };
}

function withSkipped(replay: ReplayRow, added: Skipped): ReplayRow {
  const skippedBy: Record<string, number> = JSON.parse(replay.skippedBy);
  let { skipped } = replay;
  for (const [reason, count] of Object.entries(added)) {
    if (count > 0) skippedBy[reason] = (skippedBy[reason] ?? 0) + count;
    skipped += count;
  }
  return { ...replay, skipped, skippedBy: JSON.stringify(skippedBy) };
}

function countSeen({ replayed, skipped }: ReplayRow): number {
  return replayed + skipped;
}
