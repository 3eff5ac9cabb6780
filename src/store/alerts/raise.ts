import type { DestinationConfig } from "../../model/destination.ts";
import { subscriptionOf } from "../../model/topics.ts";
import {
  type Alert,
  type AlertState,
  announce,
  NOTHING_TO_TELL,
  nextAlertAt,
  note,
} from "../../policy/alerts.ts";
import type { Session } from "../session.ts";
import { type SystemEvent, sendSystemEvents } from "./system-events.ts";

const BATCH = 500;

export async function hasAlertsDue(session: Session): Promise<boolean> {
  const noted = await oldestHappenings(session).limit(1).executeTakeFirst();
  return noted !== undefined || (await dueLaneIds(session)).length > 0;
}

/**
 * Folds what has happened into each destination's state, and raises the alerts that are due. Says
 * whether more is waiting.
 */
export async function raiseAlerts(session: Session): Promise<boolean> {
  const happenings = await takeHappenings(session);
  const laneIds = [...happenings.map(({ laneId }) => laneId), ...(await dueLaneIds(session))];
  await session.dialect.lockLanes([...new Set(laneIds)], []);

  const events: SystemEvent[] = [];
  const states: { laneId: number; state: AlertState }[] = [];
  for (const { laneId, stored, ...destination } of await readSubjects(session, laneIds)) {
    const config: DestinationConfig = JSON.parse(destination.config);
    // Or each alert that it failed to take would raise another.
    if (subscriptionOf(config).sources.includes("system")) continue;

    const noted = happenings
      .filter((happening) => happening.laneId === laneId)
      .reduce<AlertState>(
        (state, { kind, count }) => note(state, kind, count),
        stored === null ? NOTHING_TO_TELL : JSON.parse(stored),
      );
    const { state, alerts } = announce(noted, session.now);
    states.push({ laneId, state });
    events.push(...alerts.map((alert) => toSystemEvent(alert, destination, config)));
  }

  await replaceStates(session, laneIds, states);
  await sendSystemEvents(session, events);
  return laneIds.length >= BATCH;
}

function oldestHappenings({ db }: Session) {
  return db.selectFrom("happenings").select("id").orderBy("id");
}

async function takeHappenings(session: Session) {
  const rows = await session.db
    .deleteFrom("happenings")
    .where("id", "in", oldestHappenings(session).limit(BATCH))
    .returningAll()
    .execute();
  return rows.sort((a, b) => a.id - b.id);
}

async function dueLaneIds({ db, now }: Session): Promise<number[]> {
  const due = db.selectFrom("alertStates").select("laneId").where("dueAt", "<=", now);
  return (await due.limit(BATCH).execute()).map(({ laneId }) => laneId);
}

function readSubjects({ db, dialect }: Session, laneIds: number[]) {
  return db
    .selectFrom("destinations")
    .leftJoin("alertStates", "alertStates.laneId", "destinations.laneId")
    .select(["destinations.laneId", "id", "tenant", "config", "state as stored"])
    .where(dialect.among("destinations.laneId", laneIds))
    .execute();
}

async function replaceStates(
  { db, dialect }: Session,
  laneIds: number[],
  states: { laneId: number; state: AlertState }[],
): Promise<void> {
  const rows = states.map(({ laneId, state }) => {
    const dueAt = nextAlertAt(state);
    return { laneId, state: JSON.stringify(state), dueAt: dueAt === Infinity ? null : dueAt };
  });
  await db.deleteFrom("alertStates").where(dialect.among("laneId", laneIds)).execute();
  await dialect.insert("alertStates", rows);
}

function toSystemEvent(
  { type, ...figures }: Alert,
  { id, tenant }: { id: string; tenant: string },
  { description = "" }: DestinationConfig,
): SystemEvent {
  const data = { destinationId: id, tenant, description, ...figures };
  // So that "closed" cannot overtake "opened".
  const orderingKey = type.startsWith("destination.breaker-") ? `breaker ${id}` : undefined;
  return { type, tenant, data, orderingKey };
}
