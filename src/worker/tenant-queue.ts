/** Lanes that wait for a turn. Tenants take turns, and each one's lanes go in order of arrival. */
export class TenantQueue {
  /** In the order of the tenants' next turns. No set is empty. */
  readonly #lanes = new Map<string, Set<number>>();
  readonly #tenantOf = new Map<number, string>();

  get tenantCount(): number {
    return this.#lanes.size;
  }

  has(laneId: number): boolean {
    return this.#tenantOf.has(laneId);
  }

  /** A lane that is already waiting keeps its place. */
  add(laneId: number, tenant: string): void {
    if (this.has(laneId)) return;

    this.#tenantOf.set(laneId, tenant);
    this.#lanes.set(tenant, (this.#lanes.get(tenant) ?? new Set<number>()).add(laneId));
  }

  delete(laneId: number): void {
    const tenant = this.#tenantOf.get(laneId);
    if (tenant === undefined) return;

    this.#tenantOf.delete(laneId);
    const own = this.#lanes.get(tenant);
    own?.delete(laneId);
    if (own?.size === 0) this.#lanes.delete(tenant);
  }

  /** Removes and returns up to `limit` lanes, of which at most `perTenant` are of one tenant. */
  take(limit: number, perTenant = limit): number[] {
    const taken: number[] = [];
    for (let round = 0; round < perTenant && this.tenantCount > 0; round += 1) {
      const turns = Math.min(this.tenantCount, limit - taken.length);
      if (turns === 0) break;

      for (let turn = 0; turn < turns; turn += 1) taken.push(...this.#takeNext());
    }
    return taken;
  }

  /** Takes the first lane of the first tenant, and moves that tenant to the back. */
  #takeNext(): number[] {
    const [first] = this.#lanes;
    const [laneId] = first?.[1] ?? [];
    if (!first || laneId === undefined) return [];

    const [tenant, own] = first;
    this.#lanes.delete(tenant);
    this.#lanes.set(tenant, own);
    this.delete(laneId);
    return [laneId];
  }
}
