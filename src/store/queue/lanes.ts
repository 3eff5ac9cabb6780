import type { Target, Transition } from "../../model/destination.ts";
import { newId } from "../../model/ids.ts";
import { formatTime } from "../../model/time.ts";
import { blockedUntil } from "../../policy/admission.ts";
import type { Happening } from "../../policy/alerts.ts";
import { CLOSED, disablesAt } from "../../policy/breaker.ts";
import { type Lane, withBreaker } from "../../policy/lane.ts";
import type { Rules } from "../../policy/rules.ts";
import { noteHappenings } from "../alerts/happenings.ts";
import type { Session } from "../session.ts";
import type { LaneRow, LaneStatus } from "../tables.ts";

/** A lane as one transaction works on it. Changes are kept here until `saveLanes`. */
export interface WorkingLane {
  readonly id: number;
  /** Null once deleted. */
  readonly destination: { id: string; target: Target } | null;
  readonly rules: Rules;
  readonly stored: LaneRow;
  status: LaneStatus;
  pausedBy: LaneRow["pausedBy"];
  state: Lane;
  transitions: (Pick<Transition, "type" | "message"> & { alert?: Happening })[];
}

type DestinationColumns = Record<"destinationId" | "config" | "target", string | null>;

const LANES = `
  select lanes.*, destinations.id as destination_id, config, target
  from lanes left join destinations on destinations.lane_id = lanes.id
  where lanes.id = any($1)`;

/** Locks all the `needed` lanes, and those of `wanted` that no other worker holds. */
export async function lockLanes(
  session: Session,
  needed: number[],
  wanted: number[],
): Promise<WorkingLane[]> {
  // A statement of its own: only a later one sees what the lock's last holder committed.
  const [locked, lanes] = await Promise.all([
    session.dialect.lockLanes(needed, wanted),
    readLanes(session, [...new Set([...needed, ...wanted])]),
  ]);
  const lockedIds = new Set(locked);
  return lanes.filter(({ id }) => lockedIds.has(id));
}

export async function lockLane(session: Session, id: number): Promise<WorkingLane> {
  await session.dialect.lockLanes([id], []);
  return readLane(session, id);
}

export async function readLane(session: Session, id: number): Promise<WorkingLane> {
  const [lane] = await readLanes(session, [id]);
  if (!lane) throw new Error(`Lane ${id} is missing, though lanes are never deleted.`);
  return lane;
}

async function readLanes(session: Session, ids: number[]): Promise<WorkingLane[]> {
  const rows = await session.dialect.select<LaneRow & DestinationColumns>(LANES, [ids]);

  return rows.map((stored) => {
    const { destinationId, config, target } = stored;
    const lane: WorkingLane = {
      id: stored.id,
      destination:
        destinationId && target
          ? { id: destinationId, target: session.vault.open<Target>(target) }
          : null,
      rules: session.rulesOf(config ?? "{}"),
      stored,
      status: stored.status,
      pausedBy: stored.pausedBy,
      state: JSON.parse(stored.state),
      transitions: [],
    };
    if (!lane.rules.breaker) closeBreaker(lane, "The breaker was turned off.");
    return lane;
  });
}

export function closeBreaker(lane: WorkingLane, message: string): void {
  if (lane.state.breaker.state !== "closed") {
    lane.transitions.push({ type: "breaker-closed", message, alert: "closed" });
  }
  lane.state = withBreaker(lane.state, CLOSED);
}

export function disable(lane: WorkingLane, message: string): void {
  if (lane.status === "disabled" || lane.status === "deleted") return;
  lane.status = "disabled";
  lane.transitions.push({ type: "disabled", message, alert: "disabled-destination" });
}

export async function saveLanes(session: Session, lanes: WorkingLane[]): Promise<void> {
  const changed = lanes.flatMap((lane) => {
    const row = toRow(lane, session.now);
    const fields = ["status", "pausedBy", "state", "disablesAt"] as const;
    const isSame = fields.every((field) => row[field] === lane.stored[field]);
    return isSame ? [] : [row];
  });
  await session.dialect.update("lanes", "id", changed);
  await recordTransitions(session, lanes);
  await noteHappenings(
    session,
    lanes.flatMap(({ id: laneId, transitions }) =>
      transitions.flatMap(({ alert }) => (alert ? [{ laneId, kind: alert }] : [])),
    ),
  );
}

function toRow(lane: WorkingLane, now: number): LaneRow {
  const { id, status, pausedBy, state, rules, stored } = lane;
  const deadline = status === "active" ? disablesAt(state.breaker, rules.breaker) : Infinity;
  return {
    id,
    status,
    statusSince: status === stored.status ? stored.statusSince : now,
    pausedBy,
    state: JSON.stringify(state),
    breaker: state.breaker.state,
    blockedUntil: Math.ceil(blockedUntil(state)),
    disablesAt: deadline === Infinity ? null : deadline,
  };
}

function recordTransitions(session: Session, lanes: WorkingLane[]): Promise<void> {
  const { now, news } = session;
  const rows = lanes.flatMap(({ id: laneId, destination, transitions }) => {
    if (!destination) return [];
    return transitions.map(({ type, message }) => {
      const id = newId("trn", now);
      const destinationId = destination.id;
      news.transitions.push({ id, destinationId, type, message, at: formatTime(now) });
      return { id, laneId, type, message, at: now };
    });
  });
  return session.dialect.insert("transitions", rows);
}
