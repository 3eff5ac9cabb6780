import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { DueDeliveries } from "../../policy/send-order.ts";

export type TypedRow = QueueRow & { eventType: string };

/** The rows that a claim has read from both ends of a lane's queue, for the policy to choose from. */
export class CandidateRows implements DueDeliveries<QueueRow> {
  /** Oldest first. */
  readonly #untried: QueueRow[];
  readonly #newest: TypedRow[];
  /** Longest due first. */
  readonly #retries: QueueRow[];
  readonly #retriesByRank: QueueRow[];

  /** `newest` comes newest first. The lists may overlap. */
  constructor(oldest: QueueRow[], newest: TypedRow[], retries: QueueRow[]) {
    this.#untried = distinct([...oldest, ...newest.toReversed()]).sort(byDueTime);
    this.#newest = newest;
    this.#retries = distinct(retries).sort(byDueTime);
    this.#retriesByRank = this.#retries.toSorted((a, b) => a.retryRank - b.retryRank);
  }

  oldestUntried(): QueueRow | undefined {
    return this.#untried[0];
  }

  newestUntried(): QueueRow | undefined {
    return this.#untried.at(-1);
  }

  probeCandidates(): { delivery: QueueRow; eventType: string }[] {
    return this.#newest.map((delivery) => ({ delivery, eventType: delivery.eventType }));
  }

  longestDueRetry(): QueueRow | undefined {
    return this.#retries[0];
  }

  bestRetry(): QueueRow | undefined {
    return this.#retriesByRank[0];
  }

  remove(row: QueueRow): void {
    const lists: QueueRow[][] = [this.#untried, this.#newest, this.#retries, this.#retriesByRank];
    for (const list of lists) {
      const index = list.indexOf(row);
      if (index >= 0) list.splice(index, 1);
    }
  }
}

/** Of two rows for one delivery, keeps the later object in the place of the earlier. */
function distinct(rows: QueueRow[]): QueueRow[] {
  return [...new Map(rows.map((row) => [row.deliveryId, row])).values()];
}

function byDueTime(a: QueueRow, b: QueueRow): number {
  return a.dueAt - b.dueAt;
}
