import type { DeadReason } from "../../policy/decision.ts";
import { noteDeadLetters } from "../alerts/happenings.ts";
import type { Session } from "../session.ts";
import type { QueueRow } from "../tables.ts";
import { leaveLines } from "./lines.ts";

export async function dequeue(session: Session, rows: QueueRow[]): Promise<void> {
  if (rows.length === 0) return;

  const ids = rows.map((row) => row.deliveryId);
  await leaveLines(session, rows, () =>
    session.dialect.change("delete from queue where delivery_id = any($1)", [ids]),
  );
}

/** Makes dead letters of waiting deliveries, with no further attempt. */
export async function giveUp(
  session: Session,
  letters: { row: QueueRow; reason: DeadReason }[],
): Promise<void> {
  const deliveries = letters.map(({ row, reason }) => ({
    id: row.deliveryId,
    status: "dead" as const,
    reason,
    finishedAt: session.now,
  }));
  await session.dialect.update("deliveries", "id", deliveries);
  await dequeue(
    session,
    letters.map(({ row }) => row),
  );
  await noteDeadLetters(
    session,
    letters.map(({ row, reason }) => ({ laneId: row.laneId, reason })),
  );
}

/** A leased row stays queued, so that its request still counts toward limits and is recorded. */
export async function cancelRows(session: Session, rows: QueueRow[]): Promise<void> {
  const leased = rows.filter((row) => row.stage === "leased");
  const waiting = rows.filter((row) => row.stage !== "leased");

  await markCancelled(
    session,
    rows.map((row) => row.deliveryId),
  );
  await session.dialect.update(
    "queue",
    "deliveryId",
    leased.map(({ deliveryId }) => ({ deliveryId, cancelled: 1 })),
  );
  await dequeue(session, waiting);
}

export function markCancelled({ dialect, now }: Session, ids: string[]): Promise<void> {
  return dialect.update(
    "deliveries",
    "id",
    ids.map((id) => ({ id, status: "cancelled", reason: null, finishedAt: now })),
  );
}
