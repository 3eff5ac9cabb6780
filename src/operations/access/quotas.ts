import { sql } from "kysely";
import { takeNamedLock } from "../../db/metadata.ts";
import type { Transaction } from "../../db/transaction.ts";
import { wrongState } from "../../model/errors.ts";
import { visible } from "./confinement.ts";

const MAX_DESTINATIONS_PER_PORTAL = 50;
const MAX_RUNNING_REPLAYS_PER_PORTAL = 10;

export async function assertDestinationQuota(tx: Transaction): Promise<void> {
  if (tx.principal.role !== "portal") return;

  await takeNamedLock(tx, "portal-quotas");
  const existing = await tx.db
    .selectFrom("destinations")
    .select("id")
    .where(visible(tx, "destinations"))
    .limit(MAX_DESTINATIONS_PER_PORTAL)
    .execute();
  if (existing.length < MAX_DESTINATIONS_PER_PORTAL) return;

  throw wrongState(
    `A tenant may have at most ${MAX_DESTINATIONS_PER_PORTAL} destinations. Delete one first.`,
  );
}

export async function assertReplayQuota(tx: Transaction): Promise<void> {
  if (tx.principal.role !== "portal") return;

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
