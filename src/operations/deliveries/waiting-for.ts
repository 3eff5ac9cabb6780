import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Waiting } from "../../model/delivery.ts";
import { formatTime } from "../../model/time.ts";
import type { LoadedLane } from "../queue/lanes.ts";

/** Explains what a pending delivery is waiting for. */
export function waitingFor(
  row: QueueRow,
  lane: LoadedLane,
  { now, principal }: Transaction,
): Waiting {
  const { breaker, heldUntil } = lane.state;
  const wait = (kind: Waiting["kind"], until: number | null, message: string) => ({
    kind,
    until: formatTime(until),
    message,
  });

  if (row.stage === "leased") {
    return wait("response", null, `Attempt ${row.attempts} is waiting for the receiver's answer.`);
  }
  if (lane.status === "paused") {
    const message =
      lane.pausedBy === "admin" && principal.role === "portal"
        ? "The destination is paused. This goes once the operator resumes it."
        : "The destination is paused. Resume it to send this.";
    return wait("paused", null, message);
  }
  if (row.stage === "blocked") {
    return wait("ordering", null, "An earlier event with the same ordering key has to finish.");
  }
  if (row.notBefore > now && row.dueAt >= heldUntil) {
    return wait("retry-after", row.dueAt, "The receiver asked for this wait with Retry-After.");
  }
  if (heldUntil > now && heldUntil >= row.dueAt) {
    return wait("hold", heldUntil, "The receiver's Retry-After holds the whole destination.");
  }
  if (breaker.state !== "closed") {
    const until = breaker.state === "open" && breaker.until > now ? breaker.until : null;
    return wait("breaker", until, `The breaker is ${breaker.state}; a probe has to succeed first.`);
  }
  if (row.stage === "retry" && row.dueAt > now) {
    return wait("backoff", row.dueAt, "It is backing off after a failed attempt.");
  }
  if (row.stage === "replay") {
    return wait("replay", null, "It goes at the pace of its bulk replay, behind live traffic.");
  }
  return wait(
    "turn",
    null,
    "It is due, and goes as soon as the destination's limits and pace allow.",
  );
}
