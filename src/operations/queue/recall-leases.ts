import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { Transaction } from "../../db/transaction.ts";
import { LEASE_AHEAD_MS } from "../../policy/lease-ahead.ts";

const RECALL = `
  update destination_lanes set recalled_at = $2
  where id = any($1) and leased_ahead_until > $2
  returning leased_ahead_until`;

/**
 * Stops the requests that a worker has leased ahead on these lanes and not yet started. The worker
 * gives them back after its next cycle. In case that is late, the caller's answer waits until they
 * can no longer start. The lanes must be locked.
 */
export async function recallLeasesAhead(tx: Transaction, laneIds: number[]): Promise<void> {
  if (laneIds.length === 0) return;

  const { dialect, effects, now } = tx;
  const lanes = await dialect.select<{ leasedAheadUntil: number }>(RECALL, [laneIds, now]);
  if (lanes.length > 0) effects.laneIds.push(...laneIds);

  for (const { leasedAheadUntil } of lanes) {
    const remainingMs = Math.min(leasedAheadUntil - now, LEASE_AHEAD_MS);
    effects.answerDelayMs = Math.max(effects.answerDelayMs, remainingMs);
  }
}

export function lanesOfLeased(rows: QueueRow[]): number[] {
  return [...new Set(rows.flatMap(({ stage, laneId }) => (stage === "leased" ? [laneId] : [])))];
}
