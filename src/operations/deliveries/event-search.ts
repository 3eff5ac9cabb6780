import { sql } from "kysely";
import type { EventRow } from "../../db/rows/events.ts";
import { unpackPayload } from "../../db/stored-payload.ts";
import { ANY_TIME, type Transaction } from "../../db/transaction.ts";
import type { EventFilter } from "../../model/event.ts";
import { idCeiling } from "../../model/ids.ts";
import {
  decompressSmall,
  PayloadMatcher,
  previewOf,
  SMALL_PAYLOAD_BYTES,
} from "../../model/payload-search.ts";
import { matchingEvents } from "./events.ts";

export interface EventSearch {
  text: string;
  filter: EventFilter;
}

export interface PayloadMatch {
  id: string;
  preview: string | null;
}

export type LargeEvent = Pick<EventRow, "id" | "size" | "contentType" | "contentEncoding">;

/** One step of a search through payloads, newest first. */
export interface PayloadScan {
  matches: PayloadMatch[];
  /** The last event that was searched, if any was. */
  lastId: string | null;
  /** The event after that, if it is too large for a step. The caller must search it in chunks. */
  large: LargeEvent | null;
  isLast: boolean;
  events: number;
  bytes: number;
}

/** On PostgreSQL a step runs on the gateway's event loop, so it should take about 2 ms. */
const EVENTS_PER_STEP = 100;
const BYTES_PER_STEP = 128 * 1024;

const KEY_COLUMNS = ["id", "idempotencyKey", "orderingKey"] as const;

/** The newest ids, below `before`, of the events that have the text as one of their keys. */
export async function findEventsByKey(
  tx: Transaction,
  { text, filter }: EventSearch,
  before: string | null,
  limit: number,
): Promise<string[]> {
  const ids = new Set<string>();
  for (const column of KEY_COLUMNS) {
    const rows = await selectNewest(tx, filter.until, before, limit)
      .select("id")
      .where(column, "=", text)
      // `coalesce` keeps the planner on the key's index, and off those of the other filters.
      .where(sql<boolean>`coalesce(${matchingEvents(tx, filter)}, false)`)
      .execute();
    for (const { id } of rows) ids.add(id);
  }
  return [...ids].sort().reverse().slice(0, limit);
}

/** Searches the next payloads below `before`. It leaves out what `findEventsByKey` finds. */
export async function scanPayloads(
  tx: Transaction,
  { text, filter }: EventSearch,
  before: string | null,
): Promise<PayloadScan> {
  const { until, ...others } = filter;
  const rows = await selectNewest(tx, until, before, EVENTS_PER_STEP)
    .select([...KEY_COLUMNS, "size", "contentType", "contentEncoding"])
    .where(matchingEvents(tx, others))
    .execute();
  const payloads = await readSmallPayloads(tx, firstStepOf(rows));

  const matcher = new PayloadMatcher(text);
  const matches: PayloadMatch[] = [];
  let large: LargeEvent | null = null;
  let events = 0;
  let bytes = 0;

  for (const row of rows) {
    const { id, size, contentType, contentEncoding } = row;
    if (bytes >= BYTES_PER_STEP) break;

    const stored = payloads.get(id);
    const isKeyMatch = KEY_COLUMNS.some((column) => row[column] === text);
    const payload = isKeyMatch ? EMPTY : stored && readable(stored);
    if (payload === null || (!isKeyMatch && size > SMALL_PAYLOAD_BYTES)) {
      large = { id, size, contentType, contentEncoding };
      break;
    }

    // An event with no payload here has been deleted since `rows` was read.
    const offset = payload ? matcher.indexIn(payload, contentType) : -1;
    if (payload && offset !== -1) {
      matches.push({ id, preview: previewOf(payload, contentType, offset) });
    }
    events += 1;
    bytes += Math.max(size, payload?.length ?? 0);
  }

  const isLast = events === rows.length && events < EVENTS_PER_STEP;
  return { matches, lastId: rows[events - 1]?.id ?? null, large, isLast, events, bytes };
}

const EMPTY = Buffer.alloc(0);

/** Ids get one upper bound. Given two, SQLite may start every step from the higher one. */
function selectNewest(
  { db }: Transaction,
  until: string | undefined,
  before: string | null,
  limit: number,
) {
  const time = until ? Date.parse(until) : ANY_TIME;
  const ceiling = idCeiling("evt", time);
  return db
    .selectFrom("events")
    .where("id", "<", before !== null && before < ceiling ? before : ceiling)
    .$if(until !== undefined, (query) => query.where("createdAt", "<", time))
    .orderBy("id", "desc")
    .limit(limit);
}

/** The ids of the first events whose payloads fit in one step. Always at least one. */
export function firstStepOf(events: { id: string; size: number }[]): string[] {
  const ids: string[] = [];
  let bytes = 0;
  for (const { id, size } of events) {
    if (bytes >= BYTES_PER_STEP || ids.length === EVENTS_PER_STEP) break;
    ids.push(id);
    bytes += size;
  }
  return ids;
}

type StoredPayload = Pick<EventRow, "size" | "payload" | "contentType" | "contentEncoding">;

/** The caller must have checked that its principal may see these events. */
export async function readSmallPayloads(
  { db, dialect }: Transaction,
  ids: string[],
): Promise<Map<string, StoredPayload>> {
  const rows = await db
    .selectFrom("events")
    .select(["id", "size", "payload", "contentType", "contentEncoding"])
    .where(dialect.inList("id", ids))
    .where("size", "<=", SMALL_PAYLOAD_BYTES)
    .execute();
  return new Map(rows.map((row) => [row.id, row]));
}

/** The bytes that a person would search for. Null if they are too many for one step. */
export function readable(stored: StoredPayload): Buffer | null {
  const { contentType, contentEncoding } = stored;
  return decompressSmall({ bytes: unpackPayload(stored), contentType, contentEncoding });
}
