import { isUtf8 } from "node:buffer";
import type { z } from "zod";
import { engineOf } from "../db/engine.ts";
import { invalidField, invalidRequest } from "../model/errors.ts";
import { eventInput } from "../model/event.ts";
import { contentHeader } from "../model/fields.ts";
import { checkPayload, toNewEvent } from "../model/new-event.ts";
import { runInSteps } from "../model/steps.ts";
import { parse } from "../model/validation.ts";
import type { Configuration } from "./options.ts";

/** The part of a `pg` client that the outbox uses. */
export interface OutboxClient {
  query(text: string, values: unknown[]): Promise<unknown>;
}

const outboxEvent = eventInput
  .pick({ type: true, tenant: true, body: true, orderingKey: true, idempotencyKey: true })
  .extend({ contentType: contentHeader.default("application/json") });

export type OutboxEvent = z.input<typeof outboxEvent>;

const INSERT = `
  insert into reknock.outbox (type, tenant, payload, content_type, ordering_key, idempotency_key)
  values ($1, $2, $3, $4, $5, $6)`;

/** Sends events from inside the application's own PostgreSQL transaction. */
export class Outbox {
  readonly #configuration: Configuration;

  constructor(configuration: Configuration) {
    this.#configuration = configuration;
  }

  /**
   * The event is sent if the transaction that is open on `client` commits. A bad event is refused
   * before any statement runs, so that transaction can go on.
   */
  async send(client: OutboxClient, input: OutboxEvent): Promise<void> {
    const { database, maxPayload } = this.#configuration;
    if (engineOf(database) !== "postgres") {
      throw invalidRequest(
        "The gateway is on SQLite, so it shares no transaction. Use events.send.",
      );
    }
    if (typeof client?.query !== "function" || "idleCount" in client) {
      throw invalidRequest("Give the pg client that has your transaction open, and not a pool.");
    }

    const event = toNewEvent(parse(outboxEvent, input, { subject: "The event" }));
    const { type, tenant, payload, orderingKey, idempotencyKey } = event;
    await runInSteps(checkPayload(payload, maxPayload, "The payload"));
    if (!isUtf8(payload.bytes) || payload.bytes.includes(0)) {
      throw invalidField(["body"], "must be UTF-8 with no NUL, because the outbox stores text");
    }

    const text = Buffer.from(payload.bytes).toString();
    await client.query(INSERT, [
      type,
      tenant,
      text,
      payload.contentType,
      orderingKey,
      idempotencyKey,
    ]);
  }
}
