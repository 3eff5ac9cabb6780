import type { Replay } from "../../src/client/index.ts";
import type { Tone } from "../ui/page.tsx";

/** A replay's result in a word or two. It is green only if every match has been delivered. */
export function statusOf(replay: Replay): [label: string, tone: Tone] {
  const { status, outcomes, pendingBy, error } = replay;
  // An event that a filter leaves out was never meant to be delivered.
  const { filtered = 0 } = replay.skippedBy;
  const [total, skipped] = [replay.total - filtered, replay.skipped - filtered];
  const { succeeded, pending, dead } = outcomes;

  if (error !== null) return ["Failing", "bad"];
  if (status === "cancelled") return ["Cancelled", "plain"];
  if (pendingBy.paused) return ["Paused", "warn"];
  if (pendingBy.breaker || pendingBy.retrying) return ["Retrying", "warn"];
  if (status === "running" || pending > 0) return ["Sending", "warn"];

  if (total === 0) return ["Nothing matched", "plain"];
  if (succeeded === total) return ["Delivered", "good"];
  if (skipped === total) return ["All skipped", "bad"];
  if (succeeded > 0) return ["Partly delivered", "warn"];
  return dead > 0 ? ["None delivered", "bad"] : ["No result", "plain"];
}
