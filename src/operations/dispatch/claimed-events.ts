import { contentOf, type EventContent } from "../../db/recent-events.ts";
import type { EventRow } from "../../db/rows/events.ts";
import { unpackPayloads } from "../../db/stored-payload.ts";
import type { Transaction } from "../../db/transaction.ts";
import { runInSteps } from "../../model/steps.ts";
import type { Signer } from "../../signing/providers/providers.ts";
import { findSources, signerOf } from "../ingest/sources.ts";

export interface ClaimedEvent extends EventContent {
  /** Set for an event that came from a provider. */
  inbound?: {
    headers: Record<string, string>;
    /** For renewing the provider's signature. Null if the source has no secret, or was deleted. */
    signer: Signer | null;
  };
}

type Row = EventContent & Pick<EventRow, "headers">;

const EVENTS = `
  select id, type, created_at, content_type, content_encoding, size, payload,
    tenant, source, idempotency_key, trace, headers
  from events where id = any($1)`;

export async function readClaimedEvents(
  tx: Transaction,
  ids: string[],
): Promise<Map<string, ClaimedEvent>> {
  const events = new Map<string, ClaimedEvent>();
  const missing: string[] = [];
  for (const id of new Set(ids)) {
    const recent = tx.recentEvents.take(id);
    if (recent) events.set(id, recent);
    else missing.push(id);
  }

  if (missing.length > 0)
    for (const event of await readEvents(tx, missing)) events.set(event.id, event);
  return events;
}

export async function readEvents(tx: Transaction, ids: string[]): Promise<ClaimedEvent[]> {
  const rows = await tx.dialect.select<Row>(EVENTS, [ids]);
  const sourceIds = new Set(rows.flatMap((row) => (row.headers === null ? [] : [row.source])));
  const sources = sourceIds.size > 0 ? await findSources(tx, [...sourceIds]) : [];
  await runInSteps(unpackPayloads(rows));

  return rows.map((row) => {
    const [event, { headers }] = [contentOf(row), row];
    if (headers === null) return event;

    // The tenant must match too: another tenant may have reused the id of a deleted source.
    const source = sources.find((one) => one.id === row.source && one.tenant === row.tenant);
    const signer = source ? signerOf(source, tx.now) : null;
    return { ...event, inbound: { headers: tx.cipher.decrypt(headers), signer } };
  });
}
