import type { Transaction } from "../../db/transaction.ts";
import { MAX_EXPRESSION_PAYLOAD_BYTES } from "../../model/expression.ts";
import { readExpressionInput } from "../deliveries/expression-input.ts";
import { applyFilters, type FilteredRoute, hasFilter } from "../ingest/filters.ts";
import { findRoutes, type Route } from "../ingest/routing.ts";
import type { Item } from "./items.ts";

/** A filter parses each payload, so one step takes only this much. */
const MAX_BYTES_PER_STEP = 256 * 1024;

/** The events that the route's filter lets through or fails on. */
export async function filterEvents<Event extends { id: string }>(
  tx: Transaction,
  events: Event[],
  route: Route,
): Promise<{ event: Event; route: FilteredRoute }[]> {
  if (!hasFilter(route)) return events.map((event) => ({ event, route }));

  const routings = [];
  for (const event of events) {
    const [filtered] = await applyFilters(await readExpressionInput(tx, event.id), [route]);
    if (filtered) routings.push({ event, route: filtered });
  }
  return routings;
}

/** The first of a backfill's items: as many as one step can filter, and at least one. */
export async function itemsWithinStep(tx: Transaction, items: Item[]): Promise<Item[]> {
  const destinationId = items[0]?.destinationId ?? "";
  const route = (await findRoutes(tx, [destinationId])).get(destinationId);
  if (!route || !hasFilter(route)) return items;

  const ids = items.map(({ eventId }) => eventId);
  const rows = await tx.db
    .selectFrom("events")
    .select(["id", "size"])
    .where(tx.dialect.inList("id", ids))
    .where("size", "<=", MAX_EXPRESSION_PAYLOAD_BYTES)
    .execute();
  const sizes = new Map(rows.map(({ id, size }) => [id, size]));

  let bytes = 0;
  return items.filter(({ eventId }, index) => {
    bytes += sizes.get(eventId) ?? 0;
    return index === 0 || bytes <= MAX_BYTES_PER_STEP;
  });
}
