import { formatDuration } from "../../model/duration.ts";
import type { Lane } from "../../policy/lane.ts";
import type { Session } from "../session.ts";
import type { WorkingLane } from "./lanes.ts";

/** Moves a lane to the state that a policy returned, noting any transition of its breaker. */
export function moveLane(lane: WorkingLane, next: Lane, now: number): void {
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

/** At the end of an outage, makes due the deliveries that were backing off from it. */
export async function hastenRetries(
  { db, now }: Session,
  laneId: number,
  duringOutage: Lane,
): Promise<void> {
  await db
    .updateTable("queue")
    .set({ dueAt: now })
    .where("laneId", "=", laneId)
    .where("stage", "=", "retry")
    .where("dueAt", ">", now)
    .where("notBefore", "<=", now)
    .where("leasedAt", ">=", duringOutage.lastSuccessAt ?? 0)
    .execute();
}
