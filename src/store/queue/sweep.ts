import { sql } from "kysely";
import { formatDuration } from "../../model/duration.ts";
import { disablesAt } from "../../policy/breaker.ts";
import { reasonToGiveUp } from "../../policy/decision.ts";
import { ANY_TIME, type Session } from "../session.ts";
import type { QueueRow, Stage } from "../tables.ts";
import { cancelRows, giveUp } from "./finish.ts";
import { disable, lockLane, saveLanes, type WorkingLane } from "./lanes.ts";
import { runOf } from "./rows.ts";
import { settle } from "./settle.ts";

export interface Sweep {
  /** Attempts whose workers never came back. */
  interrupted: number;
  /** Deliveries that were finished without a further attempt. */
  finished: number;
  destinationId: string | undefined;
}

/** Small enough that a sweep never keeps other work waiting long. */
const BATCH = 250;

/** Finishes one batch of what a lane will never send, whatever the state of its breaker. */
export async function sweepLane(session: Session, laneId: number): Promise<Sweep> {
  const lane = await lockLane(session, laneId);
  const { breaker } = lane.state;
  if (lane.status === "active" && session.now >= disablesAt(breaker, lane.rules.breaker)) {
    const limit = formatDuration(lane.rules.breaker?.disableAfterMs ?? 0);
    disable(lane, `The breaker did not close within disableAfter (${limit}).`);
  }

  // One or the other, so that the lines they touch are locked in a single sorted pass.
  const interrupted = await settleExpiredLeases(session, lane);
  const finished = interrupted > 0 ? 0 : await finishWaiting(session, lane);

  await saveLanes(session, [lane]);
  session.news.laneIds.push(laneId);
  return { interrupted, finished, destinationId: lane.destination?.id };
}

async function settleExpiredLeases(session: Session, lane: WorkingLane): Promise<number> {
  const rows = await session.dialect.frontOf([
    { laneId: lane.id, stage: "leased", dueBy: session.now, limit: BATCH },
  ]);
  const message = "The lease ran out with no result. The request may or may not have arrived.";

  await settle(
    session,
    rows.map((row) => ({
      lane,
      row,
      epoch: lane.state.epoch,
      exchange: {
        kind: "error",
        error: { kind: "interrupted", message },
        durationMs: row.dueAt - (row.leasedAt ?? row.dueAt),
      },
    })),
  );
  return rows.length;
}

async function finishWaiting(session: Session, lane: WorkingLane): Promise<number> {
  switch (lane.status) {
    case "paused":
      return 0;
    case "active": {
      const letters = await findSpent(session, lane);
      await giveUp(session, letters);
      return letters.length;
    }
    case "disabled": {
      const rows = await anyWaiting(session, lane.id);
      await giveUp(
        session,
        rows.map((row) => ({ row, reason: "disabled" })),
      );
      return rows.length;
    }
    case "deleted": {
      const rows = await anyWaiting(session, lane.id);
      await cancelRows(session, rows);
      return rows.length;
    }
  }
}

function anyWaiting({ dialect }: Session, laneId: number): Promise<QueueRow[]> {
  const stages: Stage[] = ["new", "replay", "retry", "blocked"];
  return dialect.frontOf(stages.map((stage) => ({ laneId, stage, dueBy: ANY_TIME, limit: BATCH })));
}

/** Rows that are past their age, or have no attempts left under rules that have changed. */
async function findSpent(session: Session, { id: laneId, rules, state }: WorkingLane) {
  const { now } = session;
  const startedBy = now - (rules.retry.maxAgeMs ?? now);
  const candidates = [
    ...(await oldestRetries(session, laneId, startedBy)),
    ...(await session.dialect.frontOf([
      { laneId, stage: "new", dueBy: startedBy, limit: BATCH },
      { laneId, stage: "replay", dueBy: startedBy, limit: BATCH },
      // As far as a claim can see, since it leaves the spent rows that it meets to the sweep.
      { laneId, stage: "retry", dueBy: now, limit: Math.max(BATCH, rules.limits.concurrency) },
    ])),
  ];

  const distinct = new Map(candidates.map((row) => [row.deliveryId, row]));
  return [...distinct.values()].flatMap((row) => {
    const reason = reasonToGiveUp(runOf(row), rules.retry, state.breaker.state === "closed", now);
    return reason ? [{ row, reason }] : [];
  });
}

function oldestRetries({ db }: Session, laneId: number, startedBy: number): Promise<QueueRow[]> {
  return db
    .selectFrom("queue")
    .selectAll()
    .where("laneId", "=", laneId)
    .where("stage", "=", sql.lit("retry"))
    .where("runStartedAt", "<=", startedBy)
    .orderBy("runStartedAt")
    .limit(BATCH)
    .execute();
}
