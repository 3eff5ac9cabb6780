import type { z } from "zod";
import { toPage } from "../../db/paging.ts";
import type { EventTypeRow } from "../../db/rows/events.ts";
import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import { quote, ReknockError, wrongState } from "../../model/errors.ts";
import type { EventType, EventTypeFields, eventTypeQuery } from "../../model/event-type.ts";
import type { RequestKey } from "../../model/idempotency.ts";
import type { Page } from "../../model/page.ts";
import { formatTime } from "../../model/time.ts";
import { audit } from "../access/audit-log.ts";
import { runIdempotently } from "../access/request-keys.ts";

// The catalogue that destinations subscribe from. All tenants share it.

/** Without `metadata`, that of the type which is replaced stays. */
type NewFields = Omit<EventTypeFields, "metadata"> & Partial<EventTypeFields>;

export async function getEventType(tx: Transaction, name: string): Promise<EventType> {
  const eventType = await findEventType(tx, name);
  if (!eventType) throw notInCatalogue(name);
  return eventType;
}

async function findEventType({ db }: Transaction, name: string): Promise<EventType | undefined> {
  const row = await db
    .selectFrom("eventTypes")
    .selectAll()
    .where("name", "=", name)
    .executeTakeFirst();
  return row && toEventType(row);
}

/** In the order of their names. */
export async function listEventTypes(
  { db }: Transaction,
  { archived, limit, cursor = "" }: z.output<typeof eventTypeQuery>,
): Promise<Page<EventType>> {
  const rows = await db
    .selectFrom("eventTypes")
    .selectAll()
    .where("name", ">", cursor)
    .$if(archived !== undefined, (query) => query.where("archived", "=", archived ? 1 : 0))
    .orderBy("name")
    .limit(limit + 1)
    .execute();
  return toPage(rows, { limit }, { column: "name" }, toEventType);
}

/** If two requests create one name, the second insert fails and the engine runs it again. */
export async function putEventType(
  tx: Transaction,
  name: string,
  fields: NewFields,
): Promise<{ eventType: EventType; isNew: boolean }> {
  const before = await deleteRow(tx, name);
  const { description, schema, example, archived } = fields;
  const row: EventTypeRow = {
    name,
    description,
    jsonSchema: schema && JSON.stringify(schema),
    example,
    archived: archived ? 1 : 0,
    metadata: fields.metadata ? JSON.stringify(fields.metadata) : (before?.metadata ?? "{}"),
    createdAt: before?.createdAt ?? tx.now,
    updatedAt: tx.now,
  };
  await tx.db.insertInto("eventTypes").values(row).execute();

  const action = before ? "event-type.update" : "event-type.create";
  const changes = changesBetween(before ? fieldsOf(before) : null, fieldsOf(row));
  await audit(tx, { action, resourceId: name, tenant: null, changes });
  return { eventType: toEventType(row), isNew: !before };
}

/** Replaces only an archived type. A repeat of `requestKey` gets the type that it first created. */
export function createEventType(
  tx: Transaction,
  name: string,
  fields: NewFields,
  requestKey: RequestKey | null,
): Promise<EventType> {
  async function create() {
    if ((await findEventType(tx, name))?.archived === false) {
      throw wrongState(`The catalogue already has the event type ${quote(name)}. Update that one.`);
    }
    return { ...(await putEventType(tx, name, fields)).eventType, id: name };
  }

  return runIdempotently(tx, requestKey, create, async (id) => {
    const found = await findEventType(tx, id);
    return found && { ...found, id };
  });
}

export async function deleteEventType(tx: Transaction, name: string): Promise<void> {
  const before = await deleteRow(tx, name);
  if (!before) throw notInCatalogue(name);

  const changes = changesBetween(fieldsOf(before), null);
  await audit(tx, { action: "event-type.delete", resourceId: name, tenant: null, changes });
}

function deleteRow({ db }: Transaction, name: string): Promise<EventTypeRow | undefined> {
  return db.deleteFrom("eventTypes").where("name", "=", name).returningAll().executeTakeFirst();
}

function notInCatalogue(name: string): ReknockError {
  return new ReknockError(
    "not_found",
    `The catalogue has no event type ${quote(name)}. Check the name.`,
  );
}

function fieldsOf(row: EventTypeRow): EventTypeFields {
  const { description, jsonSchema, example, archived, metadata } = row;
  return {
    description,
    schema: JSON.parse(jsonSchema ?? "null"),
    example,
    archived: archived === 1,
    metadata: JSON.parse(metadata),
  };
}

export function toEventType(row: EventTypeRow): EventType {
  const [createdAt, updatedAt] = [formatTime(row.createdAt), formatTime(row.updatedAt)];
  return { name: row.name, ...fieldsOf(row), createdAt, updatedAt };
}
