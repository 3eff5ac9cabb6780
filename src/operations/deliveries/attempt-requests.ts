import type { AttemptRow } from "../../db/rows/deliveries.ts";
import type { EventRow } from "../../db/rows/events.ts";
import { PAYLOAD_ERASED } from "../../db/stored-payload.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Attempt, Delivery } from "../../model/delivery.ts";
import { type Credentials, MASK, mask, secretPartOf } from "../../model/mask.ts";
import { maskProviderHeaders } from "../../model/provider-headers.ts";
import {
  decodeRequestRecord,
  type RequestRecord,
  targetHashOf,
} from "../../model/request-record.ts";
import { formatTime } from "../../model/time.ts";
import { decodeTrace } from "../../model/trace-context.ts";
import { readTransformedBody } from "./transformed-bodies.ts";

// Rebuilds the request that `outbound/request.ts` sent, from the attempt's `RequestRecord`, its
// event, and its destination as that was then. A test compares the two.

type SentEvent = Pick<
  EventRow,
  "id" | "type" | "createdAt" | "contentType" | "contentEncoding" | "size" | "trace" | "headers"
> &
  Pick<EventRow, "payloadExpiresAt">;

/** The request of each of a delivery's attempts, in the same order. */
export async function readRequests(
  tx: Transaction,
  delivery: Delivery,
  attempts: AttemptRow[],
): Promise<Attempt["request"][]> {
  const event = attempts.length > 0 ? await findEvent(tx, delivery.eventId) : undefined;
  if (!event) return attempts.map(() => null);

  const provider = event.headers ? tx.cipher.decrypt<Record<string, string>>(event.headers) : {};
  const current = await findCurrentTarget(tx, delivery);
  const byHash = new Map(current ? [[targetHashOf(current), current]] : []);

  async function targetOf({ startedAt }: AttemptRow, record: RequestRecord | null) {
    if (!record) return (await findEarlierTarget(tx, delivery, { at: startedAt })) ?? current;

    const { targetHash } = record;
    const target = byHash.get(targetHash) ?? (await findEarlierTarget(tx, delivery, record));
    if (target) byHash.set(targetHash, target);
    return target;
  }

  const bodyOf = readTransformedBody(tx, delivery);
  const requests: Attempt["request"][] = [];
  for (const attempt of attempts) {
    const record = attempt.request === null ? null : decodeRequestRecord(attempt.request);
    const target = attempt.request === null ? null : await targetOf(attempt, record);
    const body = record?.transformed && { body: await bodyOf(record.transformed) };
    const headers = target && headersOf(attempt, record, target, event, provider);
    requests.push(target && headers && { url: target.url, headers, ...body });
  }
  return requests;
}

function findEvent({ db }: Transaction, id: string): Promise<SentEvent | undefined> {
  return db
    .selectFrom("events")
    .select([
      "id",
      "type",
      "createdAt",
      "contentType",
      "contentEncoding",
      "size",
      "trace",
      "headers",
    ])
    .select("payloadExpiresAt")
    .where("id", "=", id)
    .executeTakeFirst();
}

async function findCurrentTarget(
  { db, cipher }: Transaction,
  { destinationId, tenant }: Delivery,
): Promise<Credentials | null> {
  const row = await db
    .selectFrom("destinations")
    .select("target")
    .where("id", "=", destinationId)
    .where("tenant", "=", tenant)
    .executeTakeFirst();
  return row ? mask(cipher.decrypt(row.target)) : null;
}

/** A target that has since been replaced: the one with a hash, or the one in force at a time. */
async function findEarlierTarget(
  { db, cipher }: Transaction,
  { destinationId }: Delivery,
  wanted: { targetHash: string } | { at: number },
): Promise<Credentials | null> {
  const row = await db
    .selectFrom("destinationChanges")
    .select("target")
    .where("destinationId", "=", destinationId)
    .where("target", "is not", null)
    .where((eb) =>
      "at" in wanted ? eb("at", ">=", wanted.at) : eb("targetHash", "=", wanted.targetHash),
    )
    .orderBy("at")
    .limit(1)
    .executeTakeFirst();
  return row?.target ? cipher.decrypt(row.target) : null;
}

/** With no record, the headers that only the worker knew are left out. */
function headersOf(
  attempt: AttemptRow,
  record: RequestRecord | null,
  target: Credentials,
  event: SentEvent,
  provider: Record<string, string>,
): Record<string, string> {
  const url = new URL(target.url);
  const transformed = record?.transformed;
  const content = transformed ? { ...transformed, contentEncoding: null } : event;
  const isSizeKnown = transformed || event.payloadExpiresAt !== PAYLOAD_ERASED;
  return {
    host: url.host,
    connection: "keep-alive",
    ...(record && { "user-agent": `Reknock/${record.version}` }),
    accept: "*/*",
    ...(!transformed && maskProviderHeaders({ ...provider, ...record?.renewed })),
    ...Object.fromEntries(Object.keys(target.headers).map((name) => [name.toLowerCase(), MASK])),
    ...((secretPartOf(url) || record?.hasToken) && { authorization: MASK }),
    "webhook-id": event.id,
    "webhook-timestamp": String(Math.floor(attempt.startedAt / 1000)),
    ...(record && { "webhook-signature": record.signature }),
    "reknock-event-type": event.type,
    "reknock-event-time": formatTime(event.createdAt),
    "reknock-attempt": String(attempt.number),
    ...(content.contentType && { "content-type": content.contentType }),
    ...(content.contentEncoding && { "content-encoding": content.contentEncoding }),
    ...(record?.traceparent && {
      ...decodeTrace(event.trace ?? ""),
      traceparent: record.traceparent,
    }),
    ...record?.signingHeaders,
    ...(isSizeKnown && { "content-length": String(content.size) }),
  };
}
