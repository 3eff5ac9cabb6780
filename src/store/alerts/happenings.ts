import type { Happening } from "../../policy/alerts.ts";
import type { DeadReason } from "../../policy/decision.ts";
import type { News } from "../news.ts";
import type { Session } from "../session.ts";

// Noted in the transaction in which they happen, so that no crash can lose an alert.

export function noteHappenings(
  { dialect }: Session,
  happenings: { laneId: number; kind: Happening }[],
): Promise<void> {
  const rows = happenings.map((happening) => ({ ...happening, count: 1 }));
  return dialect.insert("happenings", rows);
}

export function noteDeadLetters(
  { dialect, news }: Session,
  letters: { laneId: number; reason: DeadReason }[],
): Promise<void> {
  const groups = new Map<string, News["deadLetters"][number]>();
  for (const { laneId, reason } of letters) {
    const count = (groups.get(`${laneId} ${reason}`)?.count ?? 0) + 1;
    groups.set(`${laneId} ${reason}`, { laneId, reason, count });
  }

  const counted = [...groups.values()];
  news.deadLetters = news.deadLetters.concat(counted);
  const rows = counted.map(({ laneId, reason, count }) => ({ laneId, kind: reason, count }));
  return dialect.insert("happenings", rows);
}
