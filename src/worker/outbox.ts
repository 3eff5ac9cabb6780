import { isTemporary, messageOf, printable } from "../model/errors.ts";
import type { NewEvent } from "../model/event.ts";
import { freeBytes } from "../model/free-bytes.ts";
import type { Logger } from "../model/logger.ts";
import type { Drained, InvalidRow } from "../operations/ingest/outbox.ts";
import type { Store } from "../operations/store.ts";
import type { LoopStep } from "./background-loop.ts";
import { checkRows, type SliceStore, type ValidRow } from "./outbox-rows.ts";
import { OutboxTurns } from "./outbox-turns.ts";
import { isLarge, type PartStore, PayloadWriter } from "./payload-writer.ts";

/** The outbox is polled. A trigger with NOTIFY would serialise all of the application's commits. */
const POLL_MS = 200;
/** The interval until a first row is seen, so that an unused outbox costs almost nothing. */
const UNUSED_POLL_MS = 1000;

type OutboxStore = Pick<Store, "peekOutbox" | "drainOutbox"> & SliceStore & PartStore;

/**
 * Turns `good` rows into events and marks `bad` rows with their problem, in one transaction. A
 * refusal by the database is returned, and an outage is thrown.
 */
type Write = (good: ValidRow[], bad: InvalidRow[]) => Promise<Drained | { refusal: unknown }>;

/** Turns the rows that applications insert into events. */
export function drainOutboxStep(store: OutboxStore, maxPayload: number, logger: Logger): LoopStep {
  const write = writerFor(store, logger);
  const turns = new OutboxTurns();

  let delayMs = UNUSED_POLL_MS;
  return async () => {
    const page = await turns.nextPage(store.peekOutbox);
    if (page.entries.length === 0) return delayMs;

    delayMs = POLL_MS;
    const { good, bad } = await checkRows(store, page.entries, maxPayload);
    turns.finish(page, await drain(write, good, bad));
    for (const { event } of good) if (isLarge(event)) freeBytes(event.payload.bytes);
    return 0;
  };
}

function writerFor(store: OutboxStore, logger: Logger): Write {
  const payloads = new PayloadWriter(store);

  return async (good, bad) => {
    try {
      const drained = await payloads.withParts(
        good.map(({ event }) => event),
        (events) =>
          store.drainOutbox(
            good.map(({ id, event }, index) => ({ id, event: events[index] ?? event })),
            bad,
          ),
      );
      for (const { id, problem } of drained.setAside) {
        logger.warn({ outboxId: id, problem }, "An outbox row was set aside");
      }
      return drained;
    } catch (error) {
      if (isTemporary(error)) throw error;
      return { refusal: error };
    }
  };
}

/** Returns how many rows the transaction had no room for. */
async function drain(write: Write, good: ValidRow[], bad: InvalidRow[]): Promise<number> {
  const outcome = await write(good, bad);
  if (!("refusal" in outcome)) return outcome.deferred;

  if (bad.length > 0) await write([], bad);
  if (!(await drainSingly(write, good))) throw outcome.refusal;
  return 0;
}

/**
 * Writes rows one by one after a batch failed, and returns whether any left the outbox. A row is
 * set aside only if the database refuses it both before and after storing another row that needs
 * the same tables. Otherwise the fault may be the database's, and the row waits.
 */
async function drainSingly(write: Write, rows: ValidRow[]): Promise<boolean> {
  const refused: ValidRow[] = [];
  const suspects = new Set<ValidRow>();
  let hasTakenOne = false;

  for (const row of rows) {
    if (refused.some(({ event }) => mustKeepOrder(event, row.event))) continue;

    const outcome = await write([row], []);
    if ("refusal" in outcome) {
      refused.push(row);
      continue;
    }
    hasTakenOne = true;
    if (!outcome.hasQueued) continue;

    for (const suspect of refused) {
      if (suspects.has(suspect) || !needsSameTables(row.event, suspect.event)) continue;
      suspects.add(suspect);
      await setAsideIfRefused(write, suspect);
    }
  }
  return hasTakenOne;
}

async function setAsideIfRefused(write: Write, row: ValidRow): Promise<void> {
  const outcome = await write([row], []);
  if (!("refusal" in outcome)) return;

  const problem = `The database refused its event (${printable(messageOf(outcome.refusal))}).`;
  await write([], [{ id: row.id, problem }]);
}

/** Whether storing `stored` wrote to every table that `refused` needs. */
function needsSameTables(stored: NewEvent, refused: NewEvent): boolean {
  return (
    (stored.orderingKey !== null || refused.orderingKey === null) &&
    (stored.idempotencyKey !== null || refused.idempotencyKey === null) &&
    (isLarge(stored) || !isLarge(refused))
  );
}

function mustKeepOrder(a: NewEvent, b: NewEvent): boolean {
  return a.orderingKey !== null && a.orderingKey === b.orderingKey && a.tenant === b.tenant;
}
