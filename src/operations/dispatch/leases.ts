import { randomInt } from "node:crypto";
import type { EventRow, QueueRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Target } from "../../model/destination.ts";
import { secretsAt } from "../../model/keyring.ts";
import type { ProviderName } from "../../model/source.ts";
import type { HttpResult } from "../../policy/classification.ts";
import type { Rules } from "../../policy/rules.ts";
import { findSources } from "../ingest/sources.ts";
import type { LoadedLane } from "../queue/lanes.ts";
import { dequeue, runOf, untriedStage } from "../queue/queue.ts";
import type { LoadOwner } from "./in-flight-load.ts";
import type { SettingsHashes } from "./outdated-results.ts";
import { settingsHashesOf } from "./outdated-results.ts";

/** How much longer than the destination's timeout a lease lasts. */
export const LEASE_GRACE_MS = 5000;

/** A worker's exclusive right to make one request for a delivery. */
export interface Lease {
  laneId: number;
  deliveryId: string;
  /** A result is recorded only while the queue row still has this token. */
  token: number;
  /** The lane's epoch when the lease was granted. */
  epoch: number;
  eventType: string;
  /** Whether the delivery was the lane's oldest untried one. */
  isOldest: boolean;
  settings: SettingsHashes;
}

/** A lease, with everything that is needed to make its request. */
export interface ClaimedDelivery {
  lease: Lease;
  attempt: number;
  leasedAt: number;
  timeoutMs: number;
  owner: LoadOwner;
  target: Target;
  event: ClaimedEvent;
}

export interface ClaimedEvent
  extends Pick<
    EventRow,
    "id" | "type" | "createdAt" | "contentType" | "contentEncoding" | "size" | "payload"
  > {
  /** Set for an event that came from a provider. */
  inbound?: {
    headers: Record<string, string>;
    /** For renewing the provider's signature. Null if the source has no secret, or was deleted. */
    signer: { provider: ProviderName; secrets: string[] } | null;
  };
}

/** A lease that a worker has finished with. */
export interface Completion {
  lease: Lease;
  /** Null if no request was made. That costs the delivery no attempt. */
  result: HttpResult | null;
}

/** A due delivery that a claim has decided to lease. */
export interface ChosenRow {
  lane: LoadedLane;
  owner: LoadOwner;
  row: QueueRow;
  isOldest: boolean;
}

export function leaseEnd(rules: Rules, leasedAt: number): number {
  return leasedAt + rules.timeoutMs + LEASE_GRACE_MS;
}

/** The attempt is counted now, before the request, so that a crash cannot leave it uncounted. */
export async function grantLeases(
  tx: Transaction,
  chosen: ChosenRow[],
): Promise<ClaimedDelivery[]> {
  if (chosen.length === 0) return [];

  const { now } = tx;
  const token = randomInt(2 ** 31);
  await tx.dialect.update(
    "deliveryQueue",
    "deliveryId",
    chosen.map(({ lane, row }) => ({
      deliveryId: row.deliveryId,
      stage: "leased",
      dueAt: leaseEnd(lane.rules, now),
      attempts: row.attempts + 1,
      leasedAt: now,
      leaseToken: token,
    })),
  );
  const events = await readClaimedEvents(tx, [...new Set(chosen.map(({ row }) => row.eventId))]);

  return chosen.map(({ lane, owner, row, isOldest }) => {
    const event = events.get(row.eventId);
    if (!event || !lane.destination) {
      throw new Error(`Delivery ${row.deliveryId} is queued without its event or destination.`);
    }

    return {
      lease: {
        laneId: lane.id,
        deliveryId: row.deliveryId,
        token,
        epoch: lane.state.epoch,
        eventType: event.type,
        isOldest,
        settings: settingsHashesOf(lane),
      },
      attempt: row.attempts + 1,
      leasedAt: now,
      timeoutMs: lane.rules.timeoutMs,
      owner,
      target: lane.destination.target,
      event,
    };
  });
}

/** Undoes leases on which no request was made, and gives each delivery its attempt back. */
export async function releaseLeases(tx: Transaction, rows: QueueRow[]): Promise<void> {
  const restored = rows.map((row): Partial<QueueRow> => {
    const wasUntried = runOf(row).attempts === 1;
    return {
      deliveryId: row.deliveryId,
      stage: wasUntried ? untriedStage(row) : "retry",
      dueAt: wasUntried ? row.runStartedAt : tx.now,
      attempts: row.attempts - 1,
      leaseToken: null,
    };
  });

  await tx.dialect.update("deliveryQueue", "deliveryId", restored);
  await dequeue(
    tx,
    rows.filter((row) => row.cancelled),
  );
}

const EVENTS = `
  select id, type, created_at, content_type, content_encoding, size, payload,
    tenant, source, headers
  from events where id = any($1)`;

async function readClaimedEvents(
  tx: Transaction,
  ids: string[],
): Promise<Map<string, ClaimedEvent>> {
  type Row = ClaimedEvent & Pick<EventRow, "tenant" | "source" | "headers">;
  const rows = await tx.dialect.select<Row>(EVENTS, [ids]);
  const sourceIds = new Set(rows.flatMap((row) => (row.headers === null ? [] : [row.source])));
  const sources = sourceIds.size > 0 ? await findSources(tx, [...sourceIds]) : [];

  return new Map(
    rows.map((row): [string, ClaimedEvent] => {
      const { id, type, createdAt, contentType, contentEncoding, size, payload, headers } = row;
      const event = { id, type, createdAt, contentType, contentEncoding, size, payload };
      if (headers === null) return [id, event];

      // The tenant must match too: another tenant may have reused the id of a deleted source.
      const source = sources.find((one) => one.id === row.source && one.tenant === row.tenant);
      const signer = source?.keyring
        ? { provider: source.config.provider, secrets: secretsAt(source.keyring, tx.now) }
        : null;
      return [id, { ...event, inbound: { headers: tx.cipher.decrypt(headers), signer } }];
    }),
  );
}
