import { randomInt } from "node:crypto";
import type { Exchange } from "../../model/delivery.ts";
import type { Target } from "../../model/destination.ts";
import type { Session } from "../session.ts";
import type { QueueRow } from "../tables.ts";
import { dequeue } from "./finish.ts";
import type { WorkingLane } from "./lanes.ts";
import { type LeasedEvent, readLeasedEvents } from "./leased-events.ts";
import { runOf, untriedStage } from "./rows.ts";

/** How much longer than the destination's timeout a lease lasts. */
export const LEASE_GRACE_MS = 5000;

/** What a worker hands back with a result. Only the current lease's token is honoured. */
export interface Ticket {
  laneId: number;
  deliveryId: string;
  token: number;
  epoch: number;
}

/** The right to make one request, with everything needed to make it. */
export interface Lease {
  ticket: Ticket;
  attempt: number;
  leasedAt: number;
  timeoutMs: number;
  proven: boolean;
  target: Target;
  event: LeasedEvent;
}

export interface Result {
  ticket: Ticket;
  /** Null if the request never started, which costs no attempt. */
  exchange: Exchange | null;
}

export interface Choice {
  lane: WorkingLane;
  row: QueueRow;
}

export async function grantLeases(session: Session, choices: Choice[]): Promise<Lease[]> {
  if (choices.length === 0) return [];
  const { now } = session;
  const token = randomInt(2 ** 31);

  await session.dialect.update(
    "queue",
    "deliveryId",
    choices.map(({ lane, row }) => ({
      deliveryId: row.deliveryId,
      stage: "leased",
      dueAt: now + lane.rules.timeoutMs + LEASE_GRACE_MS,
      attempts: row.attempts + 1,
      leasedAt: now,
      leaseToken: token,
    })),
  );

  const events = await readLeasedEvents(session, [
    ...new Set(choices.map(({ row }) => row.eventId)),
  ]);
  return choices.map(({ lane, row }) => {
    const event = events.get(row.eventId);
    if (!event || !lane.destination) {
      throw new Error(`Delivery ${row.deliveryId} is queued without its event or destination.`);
    }
    return {
      ticket: { laneId: lane.id, deliveryId: row.deliveryId, token, epoch: lane.state.epoch },
      attempt: row.attempts + 1,
      leasedAt: now,
      timeoutMs: lane.rules.timeoutMs,
      proven: lane.state.proven,
      target: lane.destination.target,
      event,
    };
  });
}

/** Takes back leases on which no request started. */
export async function undoLeases(session: Session, rows: QueueRow[]): Promise<void> {
  const restored = rows.map((row): Partial<QueueRow> => {
    const wasNew = runOf(row).attempts === 1;
    return {
      deliveryId: row.deliveryId,
      stage: wasNew ? untriedStage(row) : "retry",
      dueAt: wasNew ? row.runStartedAt : session.now,
      attempts: row.attempts - 1,
      leaseToken: null,
    };
  });
  await session.dialect.update("queue", "deliveryId", restored);
  await dequeue(
    session,
    rows.filter((row) => row.cancelled),
  );
}
