import type { Transaction } from "../../db/transaction.ts";

const LANE_TENANTS = "select lane_id, tenant from destinations where lane_id = any($1)";

/** The tenant of each lane. A lane whose destination was deleted is left out. */
export async function findLaneTenants(
  { dialect }: Transaction,
  laneIds: number[],
): Promise<Map<number, string>> {
  const rows = await dialect.select<{ laneId: number; tenant: string }>(LANE_TENANTS, [laneIds]);
  return new Map(rows.map(({ laneId, tenant }) => [laneId, tenant]));
}
