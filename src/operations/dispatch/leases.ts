import { randomInt } from "node:crypto";
import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Target } from "../../model/destination.ts";
import type { HttpResult } from "../../policy/classification.ts";
import type { Rules } from "../../policy/rules.ts";
import type { LoadedLane } from "../queue/lanes.ts";
import { dequeue, runOf, untriedStage } from "../queue/queue.ts";
import { type ClaimedEvent, readClaimedEvents } from "./claimed-events.ts";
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
  /** Whether the delivery has an ordering key, so that its end may unblock another. */
  isOrdered: boolean;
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
  /** For a lease ahead: it may start once its lane has fewer requests than this in flight. */
  waitsBehind: number | null;
}

/** A lease that a worker has finished with. */
export interface Completion {
  lease: Lease;
  /** Null if no request was made. That costs the delivery no attempt. */
  result: HttpResult | null;
  /** How long a lease ahead waited in the worker before its request started. */
  waitedMs?: number;
}

/** A due delivery that a claim has decided to lease. */
export interface ChosenRow {
  lane: LoadedLane;
  owner: LoadOwner;
  row: QueueRow;
  isOldest: boolean;
  isAhead: boolean;
}

export function leaseEnd(rules: Rules, leasedAt: number): number {
  return leasedAt + rules.timeoutMs + LEASE_GRACE_MS;
}

/** The attempt is counted now, before the request, so that a crash cannot leave it uncounted. */
export async function grantLeases(
  tx: Transaction,
  chosen: ChosenRow[],
  workerId: number,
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
      leasedBy: workerId,
    })),
  );
  const events = await readClaimedEvents(
    tx,
    chosen.map(({ row }) => row.eventId),
  );

  return chosen.map(({ lane, owner, row, isOldest, isAhead }) => {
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
        isOrdered: row.orderingGroup !== null,
        settings: settingsHashesOf(lane),
      },
      attempt: row.attempts + 1,
      leasedAt: now,
      timeoutMs: lane.rules.timeoutMs,
      owner,
      target: lane.destination.target,
      event,
      waitsBehind: isAhead ? lane.rules.limits.concurrency : null,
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
