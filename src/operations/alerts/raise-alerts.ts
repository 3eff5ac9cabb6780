import type { Transaction } from "../../db/transaction.ts";
import type { DestinationConfig } from "../../model/destination.ts";
import { subscriptionOf } from "../../model/topics.ts";
import {
  type Alert,
  type AlertState,
  addTrigger,
  NO_PENDING_ALERTS,
  nextAlertAt,
  takeDueAlerts,
} from "../../policy/alerts.ts";
import { type SystemEvent, sendSystemEventGroups } from "../ingest/system-events.ts";

const BATCH = 500;

/** The alerts that are due for one destination, and its alert state before and after them. */
interface DueAlerts {
  laneId: number;
  events: SystemEvent[];
  before: AlertState;
  after: AlertState;
}

export async function hasAlertsDue(tx: Transaction): Promise<boolean> {
  const noted = await oldestTriggers(tx).limit(1).executeTakeFirst();
  return noted !== undefined || (await dueLaneIds(tx)).length > 0;
}

/**
 * Applies new alert triggers to each destination's alert state, and sends the alerts that are due.
 * Returns whether more triggers or alerts are waiting.
 */
export async function raiseAlerts(tx: Transaction): Promise<boolean> {
  const oldest = await oldestTriggers(tx).select("laneId").limit(BATCH).execute();
  const waiting = [...oldest.map(({ laneId }) => laneId), ...(await dueLaneIds(tx))];
  const wanted = [...new Set(waiting)];
  const laneIds = await lockSome(tx, wanted);
  const triggers = await takeTriggers(tx, laneIds);

  const due: DueAlerts[] = [];
  for (const { laneId, stored, ...destination } of await readAlertStates(tx, laneIds)) {
    const config: DestinationConfig = JSON.parse(destination.config);
    // Skip destinations that receive alerts. A failed alert would otherwise raise another, forever.
    if (subscriptionOf(config).sources.includes("system")) continue;

    const noted = triggers
      .filter((trigger) => trigger.laneId === laneId)
      .reduce<AlertState>(
        (state, { kind, count }) => addTrigger(state, kind, count),
        stored === null ? NO_PENDING_ALERTS : JSON.parse(stored),
      );
    const { state, alerts } = takeDueAlerts(noted, tx.now);
    const events = alerts.map((alert) => toSystemEvent(alert, destination, config));
    due.push({ laneId, events, before: noted, after: state });
  }

  const sent = await sendSystemEventGroups(
    tx,
    due.map(({ events }) => events),
  );
  // Alerts that the transaction had no room for stay due.
  const states = due.map(({ laneId, before, after }, index) =>
    index < sent
      ? { laneId, state: after, dueAt: nextAlertAt(after) }
      : { laneId, state: before, dueAt: tx.now },
  );
  await replaceStates(tx, laneIds, states);
  return waiting.length >= BATCH || laneIds.length < wanted.length || sent < due.length;
}

/**
 * Locks the lanes that are free, or waits for one if none is. Waiting while holding some would stop
 * the deliveries of those too.
 */
async function lockSome({ dialect }: Transaction, laneIds: number[]): Promise<number[]> {
  const free = await dialect.lockLanes([], laneIds);
  if (free.length > 0) return free;

  const first = laneIds.slice(0, 1);
  await dialect.lockLanes(first, []);
  return first;
}

function oldestTriggers({ db }: Transaction) {
  return db.selectFrom("alertTriggers").select("id").orderBy("id");
}

async function takeTriggers(tx: Transaction, laneIds: number[]) {
  const rows = await tx.db
    .deleteFrom("alertTriggers")
    .where("id", "in", oldestTriggers(tx).limit(BATCH))
    .where(tx.dialect.inList("laneId", laneIds))
    .returningAll()
    .execute();
  return rows.sort((a, b) => a.id - b.id);
}

async function dueLaneIds({ db, now }: Transaction): Promise<number[]> {
  const due = db.selectFrom("alertStates").select("laneId").where("dueAt", "<=", now);
  return (await due.limit(BATCH).execute()).map(({ laneId }) => laneId);
}

function readAlertStates({ db, dialect }: Transaction, laneIds: number[]) {
  return db
    .selectFrom("destinations")
    .leftJoin("alertStates", "alertStates.laneId", "destinations.laneId")
    .select(["destinations.laneId", "id", "tenant", "config", "state as stored"])
    .where(dialect.inList("destinations.laneId", laneIds))
    .execute();
}

async function replaceStates(
  { db, dialect }: Transaction,
  laneIds: number[],
  states: { laneId: number; state: AlertState; dueAt: number }[],
): Promise<void> {
  const rows = states.map(({ laneId, state, dueAt }) => {
    return { laneId, state: JSON.stringify(state), dueAt: dueAt === Infinity ? null : dueAt };
  });
  await db.deleteFrom("alertStates").where(dialect.inList("laneId", laneIds)).execute();
  await dialect.insert("alertStates", rows);
}

function toSystemEvent(
  { type, ...figures }: Alert,
  { id, tenant }: { id: string; tenant: string },
  { description = "" }: DestinationConfig,
): SystemEvent {
  const data = { destinationId: id, tenant, description, ...figures };
  // The ordering key keeps "breaker-closed" from arriving before "breaker-opened".
  const orderingKey = type.startsWith("destination.breaker-") ? `breaker ${id}` : undefined;
  return { type, tenant, data, orderingKey };
}
