import type { SourceRow } from "../../db/rows/events.ts";
import type { Transaction } from "../../db/transaction.ts";
import { ReknockError } from "../../model/errors.ts";
import type { NewEvent } from "../../model/event.ts";
import { costMsOf, waitMsFor } from "../../policy/event-rate.ts";

type SourceRate = Pick<SourceRow, "id" | "ratePaidUntil">;

const RATES = "select id, rate_paid_until from inbound_sources where id = any($1)";

const ADD_COST = `
  update inbound_sources
  set rate_paid_until = case when rate_paid_until > $2 then rate_paid_until else $2 end + $3
  where id = $1`;

/** Holds sources to their `limits.perSecond`. It runs no statement for a source that has none. */
export class SourceAdmission {
  readonly #tx: Transaction;
  readonly #paidUntil: Map<string, number>;
  /** By source, how much of its rate this transaction has used. */
  readonly #costsMs = new Map<string, number>();

  static async load(tx: Transaction, events: NewEvent[]): Promise<SourceAdmission> {
    const ids = events.filter(({ inbound }) => inbound?.perSecond).map(({ source }) => source);
    const rows = ids.length > 0 ? await tx.dialect.select<SourceRate>(RATES, [ids]) : [];
    return new SourceAdmission(tx, rows);
  }

  private constructor(tx: Transaction, rows: SourceRate[]) {
    this.#tx = tx;
    this.#paidUntil = new Map(rows.map(({ id, ratePaidUntil }) => [id, ratePaidUntil]));
  }

  /** Counts the event against its source's rate, or throws. */
  admit({ source, inbound }: NewEvent): void {
    if (!inbound?.perSecond) return;

    const { now } = this.#tx;
    const usedMs = this.#costsMs.get(source) ?? 0;
    const costMs = costMsOf(1, inbound.perSecond);
    const paidUntil = Math.max(now, this.#paidUntil.get(source) ?? 0) + usedMs;
    const retryAfterMs = waitMsFor(costMs, paidUntil, now);
    if (retryAfterMs > 0) {
      const message =
        `The source is over its limit of ${inbound.perSecond} a second, so the event was not ` +
        "stored. Raise the limit if this traffic is wanted: not every provider sends again.";
      throw new ReknockError("rate_limited", message, { retryAfterMs });
    }
    this.#costsMs.set(source, usedMs + costMs);
  }

  /** Call this last, because it locks the sources' rows. Sorting prevents a deadlock. */
  async save(): Promise<void> {
    const { dialect, now } = this.#tx;
    for (const source of [...this.#costsMs.keys()].sort()) {
      await dialect.change(ADD_COST, [source, now, this.#costsMs.get(source)]);
    }
  }
}
