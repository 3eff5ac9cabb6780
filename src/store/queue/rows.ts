import type { Run } from "../../policy/decision.ts";
import type { Session } from "../session.ts";
import type { QueueRow, Stage } from "../tables.ts";

export function findQueueRows(session: Session, deliveryIds: string[]): Promise<QueueRow[]> {
  return session.dialect.select("select * from queue where delivery_id = any($1)", [deliveryIds]);
}

export async function findQueueRow(session: Session, id: string): Promise<QueueRow | undefined> {
  const [row] = await findQueueRows(session, [id]);
  return row;
}

export function runOf(row: QueueRow): Run {
  return {
    startedAt: row.runStartedAt,
    attempts: row.attempts - row.attemptsBeforeRun,
    lastWaitMs: row.lastWaitMs,
  };
}

/** Where a delivery waits for the first attempt of its run. */
export function untriedStage({ replayId }: Pick<QueueRow, "replayId">): Stage {
  return replayId === null ? "new" : "replay";
}
