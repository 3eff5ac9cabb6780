import type { Replay } from "./replay.ts";

// The words that the CLI, the dashboard and alerts use for a replay's counts.

const SKIPPED: Record<keyof Replay["skippedBy"], string> = {
  disabled: "their destination is disabled. Resume it, then send them again",
  deleted: "their destination was deleted. Backfill can send the events to another",
  changed: "they were sent, discarded or erased meanwhile, or no longer match",
  filtered: "the destination's filter leaves them out",
  expired: "retention has deleted part of their history, so they may have been sent before",
};

const HELD_UP: Record<keyof Replay["pendingBy"], string> = {
  paused: "their destination is paused",
  breaker: "their destination is failing, and a probe has to succeed first",
  retrying: "they failed, and will be retried",
};

/** Such as "3 delivered, 1 pending, 2 dead". Empty if it has sent nothing. */
export function describeOutcomes({ replayed, outcomes }: Replay): string {
  const { succeeded, pending, dead } = outcomes;
  const rest = replayed - succeeded - pending - dead;
  return Object.entries({ delivered: succeeded, pending, dead, "with no result": rest })
    .filter(([, count]) => count > 0)
    .map(([words, count]) => `${count.toLocaleString("en")} ${words}`)
    .join(", ");
}

/** One sentence for each reason that matches were skipped or are held up. */
export function explainShortfalls({ skippedBy, pendingBy }: Replay): string[] {
  return [...explain("Skipped", skippedBy, SKIPPED), ...explain("Waiting", pendingBy, HELD_UP)];
}

/** A newer gateway may give a reason that has no words here. It is shown as it is. */
function explain(label: string, counts: Record<string, number>, words: Record<string, string>) {
  return Object.entries(counts).map(
    ([reason, count]) => `${label} ${count.toLocaleString("en")}: ${words[reason] ?? reason}.`,
  );
}
