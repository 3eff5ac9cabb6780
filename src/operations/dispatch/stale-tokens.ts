import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { HttpResult } from "../../policy/classification.ts";
import { runOf } from "../queue/queue.ts";

const PREVIOUS_ATTEMPT =
  "select status_code, started_at from attempts where delivery_id = $1 and number = $2";

/**
 * Marks a 401 that a new OAuth2 token may cure. It is final only if the attempt before it got a 401
 * too, and this token was fetched since. Another worker may still have held the revoked one.
 */
export async function markStaleToken(
  { dialect }: Transaction,
  row: QueueRow,
  result: HttpResult,
): Promise<void> {
  if (result.kind !== "response" || result.tokenAgeMs === undefined) return;

  type Previous = { statusCode: number | null; startedAt: number };
  const [previous] =
    runOf(row).attempts > 1
      ? await dialect.select<Previous>(PREVIOUS_ATTEMPT, [row.deliveryId, row.attempts - 1])
      : [];
  const fetchedAt = (row.leasedAt ?? 0) - result.tokenAgeMs;
  result.staleToken = previous?.statusCode !== 401 || fetchedAt < previous.startedAt;
}
