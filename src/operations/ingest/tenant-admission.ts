import type { TenantRow } from "../../db/rows/access.ts";
import type { Transaction } from "../../db/transaction.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import type { NewEvent } from "../../model/event.ts";
import { costMsOf, waitMsFor } from "../../policy/event-rate.ts";
import { beingErased, insertTenants } from "../access/tenant-use.ts";

type TenantState = Pick<TenantRow, "name" | "isErasing" | "eventsPerSecond" | "ratePaidUntil">;

const TENANTS = `
  select name, is_erasing, events_per_second, rate_paid_until from tenants where name = any($1)`;

const ADD_COST = `
  update tenants
  set rate_paid_until = case when rate_paid_until > $2 then rate_paid_until else $2 end + $3
  where name = $1`;

/** Decides whether the tenants of one transaction's events may send them. It reads them once. */
export class TenantAdmission {
  readonly #tx: Transaction;
  readonly #stored: Map<string, TenantState>;
  readonly #newNames = new Set<string>();
  /** By tenant, how much of its rate this transaction has used. */
  readonly #costsMs = new Map<string, number>();

  static async load(tx: Transaction, events: NewEvent[]): Promise<TenantAdmission> {
    const names = [...new Set(events.map(({ tenant }) => tenant))];
    const rows = names.length > 0 ? await tx.dialect.select<TenantState>(TENANTS, [names]) : [];
    return new TenantAdmission(tx, rows);
  }

  private constructor(tx: Transaction, rows: TenantState[]) {
    this.#tx = tx;
    this.#stored = new Map(rows.map((row) => [row.name, row]));
  }

  /** Names the tenant only for a batch. An outbox row stores its error, which outlives the erasure. */
  assertNotErasing(events: NewEvent[]): void {
    const event = events.find(({ tenant }) => this.#stored.get(tenant)?.isErasing);
    if (event) throw beingErased(events.length > 1 ? event.tenant : undefined);
  }

  /** Counts all of the events against their tenants' rates, or throws and counts none. */
  admit(events: Pick<NewEvent, "tenant" | "source">[], isRateLimited: boolean): void {
    const costsMs = new Map<string, number>();
    for (const { tenant, source } of isRateLimited ? events : []) {
      const perSecond = source === "api" && this.#perSecondOf(tenant);
      if (perSecond) costsMs.set(tenant, (costsMs.get(tenant) ?? 0) + costMsOf(1, perSecond));
    }
    for (const [tenant, costMs] of costsMs) this.#assertWithinRate(tenant, costMs);

    for (const [tenant, costMs] of costsMs) {
      this.#costsMs.set(tenant, (this.#costsMs.get(tenant) ?? 0) + costMs);
    }
    for (const { tenant } of events) if (!this.#stored.has(tenant)) this.#newNames.add(tenant);
  }

  /** Call this last, because it locks the tenants' rows. Sorting prevents a deadlock. */
  async save(): Promise<void> {
    const { dialect, now } = this.#tx;
    await insertTenants(this.#tx, [...this.#newNames]);
    for (const tenant of [...this.#costsMs.keys()].sort()) {
      await dialect.change(ADD_COST, [tenant, now, this.#costsMs.get(tenant)]);
    }
  }

  #perSecondOf(tenant: string): number | null {
    return this.#stored.get(tenant)?.eventsPerSecond ?? this.#tx.defaultLimits.eventsPerSecond;
  }

  #assertWithinRate(tenant: string, costMs: number): void {
    const { now } = this.#tx;
    const stored = Math.max(now, this.#stored.get(tenant)?.ratePaidUntil ?? 0);
    const retryAfterMs = waitMsFor(costMs, stored + (this.#costsMs.get(tenant) ?? 0), now);
    if (retryAfterMs === 0) return;

    const message =
      `The tenant ${quote(tenant)} is over its limit of ${this.#perSecondOf(tenant)} events a ` +
      `second, so nothing was stored. Send this again in ${Math.ceil(retryAfterMs / 1000)} s.`;
    throw new ReknockError("rate_limited", message, { retryAfterMs });
  }
}
