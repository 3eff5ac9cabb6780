import { sql } from "kysely";
import type { ReplayFilter } from "../../model/replay.ts";
import { nextMatches } from "../matches.ts";
import { readFronts } from "../queue/fronts.ts";
import { lockLanes, type WorkingLane } from "../queue/lanes.ts";
import { findHolders, restart } from "../queue/restart.ts";
import type { Session } from "../session.ts";
import type { ReplayRow } from "../tables.ts";
import { finishReplay, lockReplays } from "./replays.ts";

// A replay advances in steps. Each restarts a few deliveries and moves the cursor past them in one
// transaction, so any worker can take the next, and none is restarted twice.

export interface Step {
  replayId: string;
  /** The cursor that the step was planned from. */
  cursor: string;
  deliveryIds: string[];
  isLast: boolean;
}

const STEP_MS = 100;
const MOST_PER_STEP = 200;

/** A lane is behind when a restarted delivery has waited this long for its first attempt. */
const BEHIND_MS = 500;

/** The running replay whose step is due first. */
export async function nextReplay({ db, now }: Session) {
  const row = await db
    .selectFrom("replays")
    .select(["id", "nextStepAt"])
    .where("status", "=", sql.lit("running"))
    .orderBy("nextStepAt")
    .limit(1)
    .executeTakeFirst();
  return row ? { id: row.id, dueInMs: row.nextStepAt - now } : null;
}

/** Apart from taking the step, because finding the next matches can be slow. */
export async function planStep(session: Session, replayId: string): Promise<Step> {
  const { tenant, filter, createdAt, cursor, perSecond } = await session.db
    .selectFrom("replays")
    .selectAll()
    .where("id", "=", replayId)
    .executeTakeFirstOrThrow();

  const size = Math.min(Math.ceil((perSecond * STEP_MS) / 1000), MOST_PER_STEP);
  const selection = { filter: JSON.parse(filter), began: createdAt };
  const ids = await nextMatches({ ...session, portal: tenant }, selection, cursor, size + 1);
  return { replayId, cursor, deliveryIds: ids.slice(0, size), isLast: ids.length <= size };
}

export async function takeStep(session: Session, step: Step): Promise<void> {
  const { now } = session;
  const holders = await findHolders(session, step.deliveryIds);
  const laneIds = [...new Set(holders.flatMap(({ laneId }) => laneId ?? []))];
  const lanes = await lockLanes(session, laneIds, []);

  const [replay] = await lockReplays(session, [step.replayId]);
  if (replay?.status !== "running" || replay.cursor !== step.cursor) return;

  const filter: ReplayFilter = JSON.parse(replay.filter);
  if (await mustWait(session, lanes, filter)) {
    return session.dialect.update("replays", "id", [{ id: replay.id, nextStepAt: now + STEP_MS }]);
  }

  const open = new Set(lanes.flatMap(({ id, status }) => (isOpen(status) ? [id] : [])));
  const replayed = await restart(
    session,
    holders.flatMap(({ id, laneId }) => (laneId && open.has(laneId) ? [{ id, laneId }] : [])),
    { replayId: replay.id, status: filter.status, finishedBy: replay.createdAt },
  );

  const next = afterStep(replay, step, replayed, now);
  if (step.isLast) await finishReplay(session, next);
  else await session.dialect.update("replays", "id", [next]);
}

function isOpen(status: WorkingLane["status"]): boolean {
  return status === "active" || status === "paused";
}

/**
 * A replay keeps only a little ahead of what is sent, so that cancelling it stops the traffic. But
 * a destination that is taking nothing must not hold up a replay that has others to serve.
 */
async function mustWait(session: Session, lanes: WorkingLane[], filter: ReplayFilter) {
  const { now } = session;
  const fronts = await readFronts(
    session,
    lanes.map(({ id }) => id),
  );
  const isBehind = ({ id, status, state }: WorkingLane) => {
    const isTaking =
      status === "active" && state.breaker.state === "closed" && state.heldUntil <= now;
    const waitedMs = now - (fronts.get(id)?.firstReplay ?? now);
    return waitedMs > BEHIND_MS && (isTaking || filter.destinationId !== undefined);
  };
  return lanes.length > 0 && lanes.every(isBehind);
}

function afterStep(replay: ReplayRow, step: Step, restarted: number, now: number): ReplayRow {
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
  };
}
