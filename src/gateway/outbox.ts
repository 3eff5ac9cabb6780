import { setTimeout as sleep } from "node:timers/promises";
import { Trouble } from "../delivery/trouble.ts";
import { ReknockError } from "../model/errors.ts";
import { eventInput, type NewEvent } from "../model/event.ts";
import type { Logger } from "../model/logger.ts";
import { parse } from "../model/validation.ts";
import { snakeCase } from "../store/column-names.ts";
import type { OutboxEntry, SetAside } from "../store/outbox.ts";
import type { Store } from "../store/store.ts";
import { payloadTooLarge, toNewEvent } from "./new-event.ts";

/** Polled, because a notifying trigger would make all of the application's commits take turns. */
const POLL_MS = 200;

type OutboxStore = Pick<Store, "peekOutbox" | "drainOutbox">;

/** Turns the rows that applications insert into events, until `signal` aborts. */
export async function keepDrainingOutbox(
  store: OutboxStore,
  { maxPayload, logger, signal }: { maxPayload: number; logger: Logger; signal: AbortSignal },
): Promise<void> {
  const trouble = new Trouble(logger, "Draining the outbox");

  while (!signal.aborted) {
    let pauseMs: number;
    try {
      const entries = await store.peekOutbox(maxPayload);
      for (const { id, problem } of await drain(store, entries, maxPayload)) {
        logger.warn({ outboxId: id, problem }, "An outbox row was set aside");
      }
      trouble.succeeded();
      pauseMs = entries.length > 0 ? 0 : POLL_MS;
    } catch (error) {
      pauseMs = trouble.failed(error);
    }
    await sleep(pauseMs, null, { signal }).catch(() => {});
  }
}

async function drain(store: OutboxStore, entries: OutboxEntry[], maxPayload: number) {
  const good: { id: number; event: NewEvent }[] = [];
  const bad: SetAside[] = [];

  for (const entry of entries) {
    try {
      good.push({ id: entry.id, event: toEvent(entry, maxPayload) });
    } catch (error) {
      if (!(error instanceof ReknockError)) throw error;
      bad.push({ id: entry.id, problem: error.message });
    }
  }
  return entries.length > 0 ? store.drainOutbox(good, bad) : [];
}

function toEvent({ id: _id, payload, ...columns }: OutboxEntry, maxPayload: number): NewEvent {
  if (payload === null) throw payloadTooLarge("The payload", maxPayload);

  const given = Object.entries(columns).filter(([, value]) => value !== null);
  const input = { ...Object.fromEntries(given), body: payload };
  return toNewEvent(parse(eventInput, input, { rename: snakeCase }), maxPayload, "The payload");
}
