import { readRange } from "../../db/ranges.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { EventType } from "../../model/event-type.ts";
import type { Listed, Range } from "../../model/listing.ts";
import {
  type StoredDestination,
  selectDestinations,
  toStored,
} from "../destinations/destinations.ts";
import { toEventType } from "../destinations/event-types.ts";

/** If a destination has another's alias as its id, the id wins. */
export async function findDestinationOfTenant(
  tx: Transaction,
  tenant: string,
  idOrAlias: string,
): Promise<StoredDestination | null> {
  for (const column of ["destinations.id", "alias"] as const) {
    const row = await selectDestinations(tx)
      .where("tenant", "=", tenant)
      .where(column, "=", idOrAlias)
      .executeTakeFirst();
    if (row) return toStored(tx, row);
  }
  return null;
}

export function rangeOfDestinations(
  tx: Transaction,
  tenant: string,
  range: Range,
): Promise<Listed<StoredDestination>[]> {
  const query = selectDestinations(tx).where("tenant", "=", tenant);
  return readRange(query, range, { columns: ["laneId"], shape: /^\d{1,15}$/ }, (row) =>
    toStored(tx, row),
  );
}

export function rangeOfEventTypes(
  { db }: Transaction,
  withArchived: boolean,
  range: Range,
): Promise<Listed<EventType>[]> {
  const query = db
    .selectFrom("eventTypes")
    .selectAll()
    .$if(!withArchived, (all) => all.where("archived", "=", 0));
  return readRange(query, range, { columns: ["name"], shape: /^[^~]+$/ }, toEventType);
}
