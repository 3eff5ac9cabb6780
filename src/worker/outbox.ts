import { snakeCase } from "../db/column-names.ts";
import { isTemporary, messageOf, printable, ReknockError } from "../model/errors.ts";
import { eventInput, type NewEvent } from "../model/event.ts";
import type { Logger } from "../model/logger.ts";
import { payloadTooLarge, toNewEvent } from "../model/new-event.ts";
import { parse } from "../model/validation.ts";
import type { InvalidRow, OutboxEntry } from "../operations/ingest/outbox.ts";
import type { Store } from "../operations/store.ts";
import type { LoopStep } from "./background-loop.ts";

/** The outbox is polled. A trigger with NOTIFY would serialise all of the application's commits. */
const POLL_MS = 200;
/** The interval until a first row is seen, so that an unused outbox costs almost nothing. */
const UNUSED_POLL_MS = 1000;

type OutboxStore = Pick<Store, "peekOutbox" | "drainOutbox">;

interface Row {
  id: number;
  event: NewEvent;
}

/** Turns `good` rows into events and marks `bad` rows with their problem, in one transaction. */
type Write = (good: Row[], bad: InvalidRow[]) => Promise<void>;

/** Turns the rows that applications insert into events. */
export function drainOutboxStep(store: OutboxStore, maxPayload: number, logger: Logger): LoopStep {
  const write: Write = async (good, bad) => {
    for (const { id, problem } of await store.drainOutbox(good, bad)) {
      logger.warn({ outboxId: id, problem }, "An outbox row was set aside");
    }
  };

  let delayMs = UNUSED_POLL_MS;
  return async () => {
    const entries = await store.peekOutbox(maxPayload);
    if (entries.length === 0) return delayMs;

    delayMs = POLL_MS;
    await drain(write, entries, maxPayload);
    return 0;
  };
}

async function drain(write: Write, entries: OutboxEntry[], maxPayload: number): Promise<void> {
  const good: Row[] = [];
  const bad: InvalidRow[] = [];

  for (const entry of entries) {
    try {
      good.push({ id: entry.id, event: toEvent(entry, maxPayload) });
    } catch (error) {
      if (!(error instanceof ReknockError)) throw error;
      bad.push({ id: entry.id, problem: error.message });
    }
  }

  const refusal = await refusalOf(write(good, bad));
  if (refusal === null) return;

  if (bad.length > 0) await write([], bad);
  await drainSingly(write, good, refusal);
}

/**
 * Writes rows one by one after a batch failed. A row is marked as bad only if the database refuses
 * it both before and after accepting another row. If every row is refused, the fault is not in the
 * rows, and they stay waiting until it is fixed.
 */
async function drainSingly(write: Write, rows: Row[], refusalOfAll: unknown): Promise<void> {
  const refusedRows: Row[] = [];
  let hasTakenOne = false;

  for (const row of rows) {
    if (refusedRows.some((refused) => mustKeepOrder(refused.event, row.event))) continue;
    if ((await refusalOf(write([row], []))) === null) hasTakenOne = true;
    else refusedRows.push(row);
  }
  if (!hasTakenOne) throw refusalOfAll;

  for (const row of refusedRows) {
    const refusal = await refusalOf(write([row], []));
    if (refusal === null) continue;

    const problem = `The database refused its event (${printable(messageOf(refusal))}).`;
    await write([], [{ id: row.id, problem }]);
  }
}

/** The error of a refused write, or null if it succeeded. A database outage is thrown instead. */
async function refusalOf(writing: Promise<void>): Promise<unknown> {
  try {
    await writing;
    return null;
  } catch (error) {
    if (isTemporary(error)) throw error;
    return error;
  }
}

function mustKeepOrder(a: NewEvent, b: NewEvent): boolean {
  return a.orderingKey !== null && a.orderingKey === b.orderingKey && a.tenant === b.tenant;
}

function toEvent({ id: _id, payload, ...columns }: OutboxEntry, maxPayload: number): NewEvent {
  if (payload === null) throw payloadTooLarge("The payload", maxPayload);

  const given = Object.entries(columns).filter(([, value]) => value !== null);
  const input = { ...Object.fromEntries(given), body: payload };
  return toNewEvent(parse(eventInput, input, { rename: snakeCase }), maxPayload, "The payload");
}
