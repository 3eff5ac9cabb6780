import { decodeLaneState, encodeLaneState } from "../../db/lane-state.ts";
import type { LaneRow, LaneStatus } from "../../db/rows/destinations.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Target, Transition } from "../../model/destination.ts";
import { formatDuration } from "../../model/duration.ts";
import { newId } from "../../model/ids.ts";
import { formatTime } from "../../model/time.ts";
import { blockedUntil } from "../../policy/admission.ts";
import type { AlertTrigger } from "../../policy/alerts.ts";
import { CLOSED, disablesAt } from "../../policy/breaker.ts";
import type { HealthRecord } from "../../policy/health.ts";
import { type Lane, withBreaker } from "../../policy/lane.ts";
import type { Rules } from "../../policy/rules.ts";
import { healthColumns, healthTriggers } from "./lane-health.ts";

/** A lane and its destination, loaded for one transaction. `saveLanes` writes back any changes. */
export interface LoadedLane {
  readonly id: number;
  /** Null if the destination was deleted. */
  readonly destination: { id: string; target: Target } | null;
  /** `NO_TENANT` if the destination was deleted. */
  readonly tenant: string;
  /** The limit on requests in flight over all of the tenant's destinations. */
  readonly tenantConcurrency: number | null;
  readonly rules: Rules;
  readonly stored: LaneRow;
  status: LaneStatus;
  pausedBy: LaneRow["pausedBy"];
  state: Lane;
  leasedAheadUntil: number;
  /** Set by `lane-health.ts`, once the transaction changes the lane's health. */
  healthRecord?: HealthRecord;
  transitions: (Pick<Transition, "type" | "message"> & { alert?: AlertTrigger })[];
}

/** No tenant can have this name. */
export const NO_TENANT = "";

type DestinationColumns = Record<"destinationId" | "tenant" | "config" | "target", string | null>;

const LANES = `
  select lanes.id, status, status_since, paused_by, state, breaker, blocked_until, disables_at,
    health, failing_since, degraded_until, last_success_at, stall_ms,
    leased_ahead_until, recalled_at,
    extra_age_ms, destinations.id as destination_id, tenant, config, target,
    (select max_concurrency from tenants where name = destinations.tenant) as max_concurrency
  from destination_lanes as lanes left join destinations on destinations.lane_id = lanes.id
  where lanes.id = any($1)`;

/** Locks all the `needed` lanes, and those of `wanted` that no other worker holds. */
export async function lockLanes(
  tx: Transaction,
  needed: number[],
  wanted: number[],
): Promise<LoadedLane[]> {
  // Read in a separate statement. The locking statement's snapshot could miss the changes of the
  // transaction that it waited for.
  const [locked, lanes] = await Promise.all([
    tx.dialect.lockLanes(needed, wanted),
    readLanes(tx, [...new Set([...needed, ...wanted])]),
  ]);
  const lockedIds = new Set(locked);
  return lanes.filter(({ id }) => lockedIds.has(id));
}

/** Locks those of the lanes that no other transaction holds, without waiting for the rest. */
export async function tryLockLanes(
  tx: Transaction,
  ids: number[],
): Promise<{ lanes: LoadedLane[]; lockedIds: number[]; missingIds: number[] }> {
  const [acquired, found] = await Promise.all([tx.dialect.lockLanes([], ids), readLanes(tx, ids)]);
  const acquiredIds = new Set(acquired);
  const foundIds = new Set(found.map(({ id }) => id));

  return {
    lanes: found.filter(({ id }) => acquiredIds.has(id)),
    lockedIds: [...foundIds].filter((id) => !acquiredIds.has(id)),
    missingIds: ids.filter((id) => !foundIds.has(id)),
  };
}

export async function lockLane(tx: Transaction, id: number): Promise<LoadedLane> {
  await tx.dialect.lockLanes([id], []);
  return readLane(tx, id);
}

export async function readLane(tx: Transaction, id: number): Promise<LoadedLane> {
  const [lane] = await readLanes(tx, [id]);
  if (!lane) throw new Error(`Lane ${id} is missing.`);
  return lane;
}

export async function readLanes(tx: Transaction, ids: number[]): Promise<LoadedLane[]> {
  type Row = LaneRow & DestinationColumns & { extraAgeMs: number; maxConcurrency: number | null };
  const rows = await tx.dialect.select<Row>(LANES, [ids]);

  return rows.map((stored) => {
    const { destinationId, config, target } = stored;
    const lane: LoadedLane = {
      id: stored.id,
      destination:
        destinationId && target
          ? { id: destinationId, target: tx.cipher.decrypt<Target>(target) }
          : null,
      tenant: stored.tenant ?? NO_TENANT,
      tenantConcurrency: stored.maxConcurrency ?? tx.defaultLimits.concurrency,
      rules: withExtraAge(tx.rulesOf(config ?? "{}"), stored.extraAgeMs),
      stored,
      status: stored.status,
      pausedBy: stored.pausedBy,
      state: decodeLaneState(stored.state),
      leasedAheadUntil: stored.leasedAheadUntil,
      transitions: [],
    };
    if (!lane.rules.breaker) closeBreaker(lane, "The breaker was turned off.", tx.now);
    return lane;
  });
}

/** Extends `maxAge` while a pause is being taken off the age of the lane's retries. */
function withExtraAge(rules: Rules, extraAgeMs: number): Rules {
  const { maxAgeMs } = rules.retry;
  if (extraAgeMs === 0 || maxAgeMs === null) return rules;
  return { ...rules, retry: { ...rules.retry, maxAgeMs: maxAgeMs + extraAgeMs } };
}

export function closeBreaker(lane: LoadedLane, message: string, now: number): void {
  if (lane.state.breaker.state !== "closed") {
    lane.transitions.push({ type: "breaker-closed", message, alert: "closed" });
  }
  lane.state = withBreaker(lane.state, CLOSED, now);
}

export function disable(lane: LoadedLane, message: string): void {
  if (lane.status === "disabled" || lane.status === "deleted") return;
  lane.status = "disabled";
  lane.transitions.push({ type: "disabled", message, alert: "disabled-destination" });
}

export async function saveLanes(tx: Transaction, lanes: LoadedLane[]): Promise<void> {
  const changed = lanes.flatMap((lane) => {
    const row = toRow(lane, tx.now);
    const fields = [
      "status",
      "pausedBy",
      "state",
      "disablesAt",
      "health",
      "leasedAheadUntil",
    ] as const;
    const isSame = fields.every((field) => row[field] === lane.stored[field]);
    return isSame ? [] : [row];
  });
  await tx.dialect.update("destinationLanes", "id", changed);
  await recordTransitions(tx, lanes);
  await tx.dialect.insert("alertTriggers", [
    ...lanes.flatMap(({ id: laneId, transitions }) =>
      transitions.flatMap(({ alert }) => (alert ? [{ laneId, kind: alert, count: 1 }] : [])),
    ),
    ...healthTriggers(lanes),
  ]);
}

function toRow(lane: LoadedLane, now: number): Omit<LaneRow, "recalledAt"> {
  const { id, status, pausedBy, state, rules, stored } = lane;
  const deadline = status === "active" ? disablesAt(state.breaker, rules.breaker) : Infinity;
  return {
    id,
    status,
    statusSince: status === stored.status ? stored.statusSince : now,
    pausedBy,
    state: encodeLaneState(state),
    breaker: state.breaker.state,
    blockedUntil: Math.ceil(blockedUntil(state)),
    disablesAt: deadline === Infinity ? null : deadline,
    leasedAheadUntil: lane.leasedAheadUntil,
    ...healthColumns(lane),
    // The last failure may name the receiver's host, and the lane outlives its destination.
    ...(status === "deleted" && { health: "{}" }),
  };
}

function recordTransitions(tx: Transaction, lanes: LoadedLane[]): Promise<void> {
  const { now, effects } = tx;
  const rows = lanes.flatMap(({ id: laneId, destination, transitions }) => {
    if (!destination) return [];
    return transitions.map(({ type, message }) => {
      const id = newId("trn", now);
      const destinationId = destination.id;
      effects.transitions.push({ id, destinationId, type, message, at: formatTime(now) });
      return { id, laneId, type, message, at: now };
    });
  });
  return tx.dialect.insert("transitions", rows);
}

/** Sets a lane's state, and records a transition if its breaker changed state. */
export function setLaneState(lane: LoadedLane, next: Lane, now: number): void {
  const [from, to] = [lane.state.breaker, next.breaker];
  lane.state = next;
  if (from.state === to.state) return;

  switch (to.state) {
    case "open": {
      const cause =
        from.state === "closed"
          ? `${lane.rules.breaker?.failures} requests in a row failed`
          : "A probe failed";
      const message = `${cause}. The next probe goes in ${formatDuration(to.until - now)}.`;
      const alert = from.state === "closed" ? "opened" : undefined;
      lane.transitions.push({ type: "breaker-opened", message, alert });
      break;
    }
    case "half-open":
      lane.transitions.push({ type: "breaker-half-opened", message: "A probe is on its way." });
      break;
    case "closed": {
      const outage = formatDuration("since" in from ? now - from.since : 0);
      const message = `Recovered after ${outage}.`;
      lane.transitions.push({ type: "breaker-closed", message, alert: "closed" });
      break;
    }
  }
}
