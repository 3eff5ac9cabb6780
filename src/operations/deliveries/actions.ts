import type { Transaction } from "../../db/transaction.ts";
import type { Attempt, Delivery, DeliveryAction } from "../../model/delivery.ts";
import { actorOf } from "../../model/principal.ts";
import { formatTime } from "../../model/time.ts";

// What callers did to a delivery, for its timeline. A delivery that nobody touches has no row.

/** How many actions on a whole destination one delivery shows. */
const MAX_DESTINATION_ACTIONS = 200;

interface NewAction extends Pick<DeliveryAction, "type"> {
  isBulk?: boolean;
  /** Set by a step of a bulk replay or backfill, which acts for whoever started that. */
  replayId?: string | null;
}

/** The caller must hold the deliveries' lanes, or have just created the deliveries. */
export async function recordActions(
  tx: Transaction,
  deliveryIds: string[],
  { type, isBulk = false, replayId = null }: NewAction,
): Promise<void> {
  if (deliveryIds.length === 0) return;

  const counts = await countActions(tx, deliveryIds);
  const actor = replayId ? await actorOfReplay(tx, replayId) : actorOf(tx.principal);
  const scope = isBulk || replayId ? "bulk" : "delivery";
  await tx.dialect.insert(
    "deliveryActions",
    deliveryIds.map((deliveryId) => {
      const number = (counts.get(deliveryId) ?? 0) + 1;
      return { deliveryId, number, type, actor, scope, replayId, at: tx.now };
    }),
  );
}

async function countActions({ db, dialect }: Transaction, deliveryIds: string[]) {
  const rows = await db
    .selectFrom("deliveryActions")
    .select((eb) => ["deliveryId", eb.fn.max("number").as("count")] as const)
    .where(dialect.inList("deliveryId", deliveryIds))
    .groupBy("deliveryId")
    .execute();
  return new Map(rows.map(({ deliveryId, count }) => [deliveryId, count]));
}

async function actorOfReplay({ db }: Transaction, id: string): Promise<DeliveryAction["actor"]> {
  const { tenant, isByKey } = await db
    .selectFrom("bulkReplays")
    .select(["tenant", "isByKey"])
    .where("id", "=", id)
    .executeTakeFirstOrThrow();
  return tenant === null || isByKey ? "operator" : "portal";
}

/** The delivery's own actions, and those on its destination that reached it, oldest first. */
export async function listActions(
  tx: Transaction,
  delivery: Delivery,
  attempts: Attempt[],
): Promise<DeliveryAction[]> {
  const own = await listOwnActions(tx, delivery.id);
  const shared = (await listDestinationActions(tx, delivery)).filter((action) =>
    action.type === "retry"
      ? wasBackingOff(action.at, attempts, own)
      : delivery.status === "cancelled" && !isEnding(own.at(-1)),
  );
  return [...own, ...shared].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

async function listOwnActions(tx: Transaction, deliveryId: string): Promise<DeliveryAction[]> {
  const rows = await tx.db
    .selectFrom("deliveryActions")
    .select(["type", "at", "actor", "scope", "replayId"])
    .where("deliveryId", "=", deliveryId)
    .orderBy("number")
    .execute();

  return rows.map(({ at, replayId, ...action }) => {
    const isReplayVisible = tx.principal.tenant === null || action.actor === "portal";
    return { ...action, at: formatTime(at), replayId: isReplayVisible ? replayId : null };
  });
}

/** The retries and the deletion of the destination during the delivery's life. */
async function listDestinationActions(
  { db, now }: Transaction,
  { destinationId, createdAt, finishedAt }: Delivery,
): Promise<DeliveryAction[]> {
  const rows = await db
    .selectFrom("destinationChanges")
    .select(["type", "actor", "at"])
    .where("destinationId", "=", destinationId)
    .where("type", "<>", "edit")
    .where("at", ">=", Date.parse(createdAt))
    .where("at", "<=", finishedAt ? Date.parse(finishedAt) : now)
    .orderBy("at", "desc")
    .limit(MAX_DESTINATION_ACTIONS)
    .execute();

  return rows.map(({ type, actor, at }) => ({
    type: type === "retry" ? "retry" : "cancel",
    at: formatTime(at),
    actor,
    scope: "destination",
    replayId: null,
  }));
}

/** Whether `time` falls between an attempt and its retry, rather than between two runs. */
function wasBackingOff(time: string, attempts: Attempt[], own: DeliveryAction[]): boolean {
  const before = attempts.findLast(({ startedAt }) => startedAt < time);
  if (!before || Date.parse(before.startedAt) + before.durationMs > Date.parse(time)) return false;

  const next = attempts.find(({ startedAt }) => startedAt >= time);
  const inGap = own.filter(({ at }) => at > before.startedAt && (!next || at <= next.startedAt));
  const firstInterruption = inGap.find(({ type }) => type !== "retry");
  return !firstInterruption || (firstInterruption.type === "cancel" && firstInterruption.at > time);
}

function isEnding(action: DeliveryAction | undefined): boolean {
  return action?.type === "cancel" || action?.type === "discard";
}
