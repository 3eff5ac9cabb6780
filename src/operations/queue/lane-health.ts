import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { HealthColumns } from "../../db/rows/destinations.ts";
import { describeFailure } from "../../model/explanation.ts";
import type { Classification, HttpResult } from "../../policy/classification.ts";
import type { HealthRecord } from "../../policy/health.ts";
import {
  degradedUntil,
  failingSince,
  MIN_STALL_MS,
  recordDeath,
  recordFailure,
  recordSuccess,
} from "../../policy/health.ts";
import type { LoadedLane } from "./lanes.ts";

// A lane's health is stored in the lane's own row, so it costs a dispatch cycle no statement. It is
// decoded only by a transaction that changes it.

/** Null is the value of a lane from format 1, until `destinations/seed-health.ts` has reached it. */
export function decodeHealth(json: string | null): HealthRecord {
  return json === null ? {} : JSON.parse(json);
}

/** The lane's record, for the caller to change. `saveLanes` writes it back. */
export function healthOf(lane: LoadedLane): HealthRecord {
  lane.healthRecord ??= decodeHealth(lane.stored.health);
  return lane.healthRecord;
}

export function noteAttempt(
  lane: LoadedLane,
  row: Pick<QueueRow, "leasedAt">,
  result: HttpResult,
  classification: Classification,
  now: number,
): void {
  if (classification.kind === "succeeded") {
    recordSuccess(healthOf(lane), result.durationMs, now);
    return;
  }
  // A healthy receiver closes idle connections and revokes tokens too. The request is repeated at once.
  const cause = classification.kind === "retry" ? classification.cause : null;
  if (cause === "stale-socket" || cause === "stale-token") return;

  const statusCode = result.kind === "response" ? result.statusCode : null;
  const error = result.kind === "error" ? result : null;
  const errorKind = error?.error ?? null;
  const message = describeFailure(statusCode, errorKind, error?.message ?? null);
  const startedAt = row.leasedAt ?? now;
  const isOvertaken = startedAt < lane.state.lastSuccessStartedAt;
  recordFailure(
    healthOf(lane),
    { at: now, statusCode, errorKind, message },
    { startedAt, isOvertaken },
  );
}

export function noteDeath(lane: LoadedLane, now: number): void {
  recordDeath(healthOf(lane), now);
}

export function healthColumns({ healthRecord: record, stored }: LoadedLane): HealthColumns {
  if (!record) {
    const { health, failingSince, degradedUntil, lastSuccessAt, stallMs } = stored;
    return { health, failingSince, degradedUntil, lastSuccessAt, stallMs };
  }
  return {
    health: JSON.stringify(record),
    failingSince: failingSince(record),
    degradedUntil: degradedUntil(record),
    lastSuccessAt: record.lastSuccessAt ?? 0,
    stallMs: record.stallMs ?? MIN_STALL_MS,
  };
}

/** An alert trigger for each lane that starts or stops failing, or is resumed while it fails. */
export function healthTriggers(lanes: LoadedLane[]) {
  return lanes
    .filter(({ healthRecord, status, stored }) => {
      const wasFailing = stored.failingSince !== null;
      const isFailing = healthRecord ? failingSince(healthRecord) !== null : wasFailing;
      return isFailing !== wasFailing || (isFailing && status !== stored.status);
    })
    .map(({ id }) => ({ laneId: id, kind: "health" as const, count: 1 }));
}
