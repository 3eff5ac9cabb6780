import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";
import type { BackfillFilter, ReplayFilter } from "../../model/replay.ts";
import { countMatches, nextMatches, type Selection } from "../deliveries/filters.ts";
import { orderingGroupOf } from "../queue/ordering-groups.ts";
import { countMissedEvents, nextMissedEvents } from "./backfill.ts";
import { ITEM_BATCH, type Item } from "./items.ts";

/** What a replay or a backfill was asked to send. */
export type ReplayRequest =
  { kind: "replay"; filter: ReplayFilter } | { kind: "backfill"; filter: BackfillFilter };

/** Some of the matches, and where to go on reading. */
export interface ItemBatch {
  items: Item[];
  /** Null if there are no more. */
  cursor: string | null;
}

export async function countReplay(tx: Transaction, request: ReplayRequest): Promise<number> {
  return request.kind === "backfill"
    ? countMissedEvents(tx, request.filter)
    : (await countMatches(tx, request.filter)).total;
}

/** The slow reads of starting a replay, which are kept out of the transaction that stores it. */
export async function planReplay(tx: Transaction, request: ReplayRequest) {
  return {
    request,
    startedAt: tx.now,
    total: await countReplay(tx, request),
    firstBatch: await selectItems(tx, request, tx.now, ""),
  };
}

export type ReplayPlan = Awaited<ReturnType<typeof planReplay>>;

export function selectItems(
  tx: Transaction,
  request: ReplayRequest,
  startedAt: number,
  cursor: string,
): Promise<ItemBatch> {
  return request.kind === "backfill"
    ? nextMissedEvents(tx, request.filter, startedAt, cursor)
    : nextDeliveries(tx, { filter: request.filter, startedAt }, cursor);
}

async function nextDeliveries(tx: Transaction, selection: Selection, cursor: string) {
  const ids = await nextMatches(tx, selection, cursor, ITEM_BATCH);
  const orderingKey = sql<string | null>`(
    select ordering_key from events where events.id = deliveries.event_id)`;
  const rows = await tx.db
    .selectFrom("deliveries")
    .leftJoin("destinations", (join) =>
      join
        .onRef("destinations.id", "=", "deliveries.destinationId")
        .onRef("destinations.tenant", "=", "deliveries.tenant"),
    )
    .select(["deliveries.id as deliveryId", "eventId", "destinationId", "laneId"])
    .select(orderingKey.as("orderingKey"))
    .where(tx.dialect.inList("deliveries.id", ids))
    .execute();

  const items = rows.map(({ orderingKey, ...item }) => ({
    ...item,
    orderingGroup: item.laneId === null ? null : orderingGroupOf(item.laneId, orderingKey),
  }));
  return { items, cursor: ids[ITEM_BATCH - 1] ?? null };
}
