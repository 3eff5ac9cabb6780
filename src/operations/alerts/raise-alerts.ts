import type { Transaction } from "../../db/transaction.ts";
import type { DestinationConfig } from "../../model/destination.ts";
import { inTenantWords } from "../../model/tenant-wording.ts";
import { formatTime } from "../../model/time.ts";
import { subscriptionOf } from "../../model/topics.ts";
import {
  type Alert,
  type AlertState,
  addTrigger,
  NO_PENDING_ALERTS,
  nextAlertAt,
  takeDueAlerts,
  takeHealthAlert,
} from "../../policy/alerts.ts";
import { failingSince, type HealthRecord } from "../../policy/health.ts";
import { type SystemEvent, sendSystemEventGroups } from "../ingest/system-events.ts";
import { decodeHealth, noteDeath } from "../queue/lane-health.ts";
import { readLanes, saveLanes } from "../queue/lanes.ts";
import { type Subject, summarise } from "./alert-summary.ts";

const BATCH = 500;

/** The alerts that are due for one destination, and its alert state before and after them. */
interface DueAlerts {
  laneId: number;
  events: SystemEvent[];
  before: AlertState;
  after: AlertState;
  nextDueAt: number;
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
  await noteFailedFilters(tx, triggers);

  const due: DueAlerts[] = [];
  for (const { laneId, stored, lane, ...destination } of await readAlertStates(tx, laneIds)) {
    const config: DestinationConfig = JSON.parse(destination.config);
    // Skip destinations that receive alerts. A failed alert would otherwise raise another, forever.
    const { sources } = subscriptionOf(config);
    if (sources.includes("system")) continue;
    // The same goes for a tenant's alerts, which also tell only of what its portal shows.
    const isToldToTenant = sources.every((source) => source === "api");

    const noted = triggers
      .filter((trigger) => trigger.laneId === laneId)
      .reduce<AlertState>(
        (state, { kind, count }) => addTrigger(state, kind, count),
        stored === null ? NO_PENDING_ALERTS : JSON.parse(stored),
      );
    const combined = takeDueAlerts(noted, tx.now);
    const { state, alerts, dueAt } = takeHealthAlert(combined.state, lane, tx.now);

    const { id, tenant } = destination;
    const subject = { id, tenant, description: config.description ?? "" };
    const events = [...combined.alerts, ...alerts].map((alert) => {
      const { tenantData, ...event } = toSystemEvent(alert, subject, lane.health, tx.now);
      return isToldToTenant ? { ...event, tenantData } : event;
    });
    const nextDueAt = Math.min(nextAlertAt(state), dueAt);
    due.push({ laneId, events, before: noted, after: state, nextDueAt });
  }

  const sent = await sendSystemEventGroups(
    tx,
    due.map(({ events }) => events),
  );
  // Alerts that the transaction had no room for stay due.
  const states = due.map(({ laneId, before, after, nextDueAt }, index) =>
    index < sent
      ? { laneId, state: after, dueAt: nextDueAt }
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

/**
 * A filter fails while its event is accepted, which locks no lane.
 * So the lane's health is updated here.
 */
async function noteFailedFilters(tx: Transaction, triggers: { laneId: number; kind: string }[]) {
  const laneIds = triggers.filter(({ kind }) => kind === "expression").map(({ laneId }) => laneId);
  if (laneIds.length === 0) return;

  const lanes = await readLanes(tx, [...new Set(laneIds)]);
  for (const lane of lanes) noteDeath(lane, tx.now);
  await saveLanes(tx, lanes);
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

async function readAlertStates({ db, dialect }: Transaction, laneIds: number[]) {
  const rows = await db
    .selectFrom("destinations")
    .innerJoin("destinationLanes", "destinationLanes.id", "destinations.laneId")
    .leftJoin("alertStates", "alertStates.laneId", "destinations.laneId")
    .select(["destinations.laneId", "destinations.id", "tenant", "config"])
    .select(["alertStates.state as stored", "status", "statusSince", "breaker", "health"])
    .where(dialect.inList("destinations.laneId", laneIds))
    .execute();

  return rows.map(({ status, statusSince, breaker, health: json, ...row }) => {
    const health = decodeHealth(json);
    const lane = {
      health,
      failingAt: health.streak?.failingAt ?? null,
      isBreakerClosed: breaker === "closed",
      activeSince: status === "active" ? statusSince : null,
    };
    return { ...row, lane };
  });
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
  alert: Alert,
  subject: Subject,
  health: HealthRecord,
  now: number,
): SystemEvent {
  const { type, ...figures } = alert;
  const { id, tenant, description } = subject;
  const dataIn = (words: (sentence: string) => string) => {
    const failure = type === "destination.failing" ? describeFailing(health, words) : {};
    return { destinationId: id, tenant, description, ...figures, ...failure };
  };

  // The ordering key keeps the end of a trouble from arriving before its start.
  const isPaired = type !== "destination.dead-letters" && type !== "destination.disabled";
  const orderingKey = isPaired ? `breaker ${id}` : undefined;
  const summary = summarise(alert, subject, health, now);
  return {
    type,
    tenant,
    summary,
    data: dataIn(String),
    tenantData: dataIn(inTenantWords),
    orderingKey,
  };
}

function describeFailing(health: HealthRecord, words: (sentence: string) => string) {
  const { lastFailure } = health;
  return {
    failingSince: formatTime(failingSince(health)),
    lastFailure: lastFailure && {
      ...lastFailure,
      at: formatTime(lastFailure.at),
      message: words(lastFailure.message),
    },
  };
}
