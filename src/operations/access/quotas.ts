import { sql } from "kysely";
import { takeNamedLock } from "../../db/metadata.ts";
import type { TenantRow } from "../../db/rows/access.ts";
import type { Transaction } from "../../db/transaction.ts";
import { quote, ReknockError, wrongState } from "../../model/errors.ts";
import { visible } from "./confinement.ts";

const MAX_DESTINATIONS_PER_PORTAL = 50;
const MAX_RUNNING_REPLAYS_PER_PORTAL = 10;

/** The caller must hold the tenant's row. A portal has a limit even if its tenant has none. */
export async function assertDestinationQuota(tx: Transaction, tenant: TenantRow): Promise<void> {
  const limit = tenant.maxDestinations ?? tx.defaultLimits.destinations;
  if (limit === null && tx.principal.role !== "portal") return;

  const { count } = await tx.db
    .selectFrom("destinations")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where(limit === null ? visible(tx, "destinations") : sql<boolean>`tenant = ${tenant.name}`)
    .executeTakeFirstOrThrow();
  if (count < (limit ?? MAX_DESTINATIONS_PER_PORTAL)) return;

  if (limit === null) {
    throw wrongState(
      `A tenant may have at most ${MAX_DESTINATIONS_PER_PORTAL} destinations. Delete one first.`,
    );
  }
  throw new ReknockError(
    "limit_reached",
    `The tenant ${quote(tenant.name)} has reached its limit of destinations, which is ${limit}. ` +
      "Delete one, or have the limit raised.",
  );
}

export async function assertReplayQuota(tx: Transaction): Promise<void> {
  if (tx.principal.tenant === null) return;

  await takeNamedLock(tx, "portal-quotas");
  const running = await tx.db
    .selectFrom("bulkReplays")
    .select("id")
    .where(visible(tx, "replays"))
    .where("status", "=", sql.lit("running"))
    .execute();
  if (running.length < MAX_RUNNING_REPLAYS_PER_PORTAL) return;

  throw wrongState(
    `${MAX_RUNNING_REPLAYS_PER_PORTAL} replays are running already. Wait for one, or cancel one.`,
  );
}
