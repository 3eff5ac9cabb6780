import { snakeCase } from "../db/column-names.ts";
import { codeOf, ReknockError } from "../model/errors.ts";
import { eventInput, type NewEvent } from "../model/event.ts";
import { allocateBytes } from "../model/free-bytes.ts";
import { checkPayload, payloadTooLarge, toNewEvent } from "../model/new-event.ts";
import { MEGABYTE } from "../model/size.ts";
import { runInSteps } from "../model/steps.ts";
import { parse } from "../model/validation.ts";
import type { InvalidRow, OutboxEntry } from "../operations/ingest/outbox.ts";
import type { Store } from "../operations/store.ts";

export interface ValidRow {
  id: number;
  event: NewEvent;
}

export type SliceStore = Pick<Store, "readOutboxSlice">;

const MIN_SLICE_CHARACTERS = MEGABYTE;
/** The database reads a payload from its start for each slice, so their number is limited. */
const MAX_SLICES = 24;

/** PostgreSQL's error for a slice that splits a character, which happens in a SQL_ASCII database. */
const INVALID_BYTE_SEQUENCE = "22021";

/** Sorts outbox rows into those that the API would take and those that it would refuse. */
export async function checkRows(
  store: SliceStore,
  entries: OutboxEntry[],
  maxPayload: number,
): Promise<{ good: ValidRow[]; bad: InvalidRow[] }> {
  const good: ValidRow[] = [];
  const bad: InvalidRow[] = [];

  for (const entry of entries) {
    if (entry.size > maxPayload) {
      bad.push({ id: entry.id, problem: payloadTooLarge("The payload", maxPayload).message });
      continue;
    }

    const body = entry.payload ?? (await readLargePayload(store, entry));
    try {
      if (body !== null) good.push({ id: entry.id, event: await toEvent(entry, body, maxPayload) });
    } catch (error) {
      if (!(error instanceof ReknockError)) throw error;
      bad.push({ id: entry.id, problem: error.message });
    }
  }
  return { good, bad };
}

async function toEvent(
  { id: _id, payload: _payload, size: _size, ...columns }: OutboxEntry,
  body: string | Uint8Array,
  maxPayload: number,
): Promise<NewEvent> {
  const given = Object.entries(columns).filter(([, value]) => value !== null);
  const input = { ...Object.fromEntries(given), body };
  const event = toNewEvent(parse(eventInput, input, { rename: snakeCase }));
  await runInSteps(checkPayload(event.payload, maxPayload, "The payload"));
  return event;
}

/** Null if another worker has taken the row meanwhile. */
async function readLargePayload(
  store: SliceStore,
  entry: OutboxEntry,
): Promise<string | Uint8Array | null> {
  try {
    return await readInSlices(store, entry);
  } catch (error) {
    if (codeOf(error) !== INVALID_BYTE_SEQUENCE) throw error;
    return store.readOutboxSlice(entry.id, null);
  }
}

async function readInSlices(
  store: SliceStore,
  { id, size }: OutboxEntry,
): Promise<string | Uint8Array | null> {
  const count = Math.max(MIN_SLICE_CHARACTERS, Math.ceil(size / MAX_SLICES));
  const payload = allocateBytes(size);
  let length = 0;

  for (let skipped = 0; skipped < size; skipped += count) {
    const slice = await store.readOutboxSlice(id, { skipped, count });
    if (slice === null) return null;
    if (slice.length === 0) break;

    if (typeof slice === "string") payload.write(slice, Math.min(length, size));
    else payload.set(slice, length);
    length += Buffer.byteLength(slice);
  }
  // The slices do not add up if the text is not stored as UTF-8, or has a NUL, where SQLite stops.
  return length === size ? payload : store.readOutboxSlice(id, null);
}
