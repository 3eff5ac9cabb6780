import { encodeChannels } from "../../db/channels.ts";
import { encodeLaneState } from "../../db/lane-state.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { DestinationStatus } from "../../model/destination.ts";
import { quote, wrongState } from "../../model/errors.ts";
import type { RequestKey } from "../../model/idempotency.ts";
import { OPERATOR } from "../../model/principal.ts";
import { isApiOnly, topicsOfDestination } from "../../model/topics.ts";
import { NEW_LANE, withoutSlowdown } from "../../policy/lane.ts";
import { assertOperator } from "../access/confinement.ts";
import { assertDestinationQuota } from "../access/quotas.ts";
import { runIdempotently } from "../access/request-keys.ts";
import { useTenant } from "../access/tenant-use.ts";
import { lockLane, readLane, saveLanes } from "../queue/lanes.ts";
import { recallLeasesAhead } from "../queue/recall-leases.ts";
import { auditDestination } from "./audit.ts";
import { recordEdit } from "./changes.ts";
import {
  type DestinationDraft,
  findDestination,
  getDestination,
  revealed,
  type StoredDestination,
} from "./destinations.ts";

export type UpdateAction = "destination.update" | "destination.rotate-secret";

/** Null if the id is taken. A repeat of `requestKey` gets the destination that it first created. */
export function createDestination(
  tx: Transaction,
  draft: DestinationDraft,
  status: DestinationStatus,
  requestKey: RequestKey | null,
): Promise<StoredDestination | null> {
  return runIdempotently(
    tx,
    requestKey,
    () => insertDestination(tx, draft, status),
    async (id) => {
      // After a deletion, the id may have gone to another tenant.
      const found = await findDestination(tx, id);
      return found?.tenant === draft.tenant ? revealed(tx, found) : null;
    },
  );
}

/** Null if the destination has been changed or deleted since `basis` was read. */
export function updateDestination(
  tx: Transaction,
  draft: DestinationDraft,
  basis: StoredDestination,
  { action, requestKey }: { action: UpdateAction; requestKey: RequestKey | null },
): Promise<StoredDestination | null> {
  return runIdempotently(
    tx,
    requestKey,
    async () => {
      const after = await replaceDestination(tx, draft, basis);
      if (after) await auditDestination(tx, action, after, { before: basis, after });
      return after;
    },
    async (id) => {
      const found = await findDestination(tx, id);
      return found && revealed(tx, found);
    },
  );
}

async function insertDestination(
  tx: Transaction,
  draft: DestinationDraft,
  status: DestinationStatus,
): Promise<StoredDestination | null> {
  const { db, now } = tx;

  const tenant = await useTenant(tx, draft.tenant);
  if (await findDestination({ ...tx, principal: OPERATOR }, draft.id)) {
    assertOperator(tx.principal, `The id ${quote(draft.id)} is in use. Choose another.`);
    return null;
  }
  await assertAliasFree(tx, draft);
  await assertDestinationQuota(tx, tenant);

  const lane = await db
    .insertInto("destinationLanes")
    .values({
      status: "active",
      statusSince: now,
      state: encodeLaneState(NEW_LANE),
      breaker: "closed",
      blockedUntil: 0,
      health: "{}",
    })
    .returning("id")
    .executeTakeFirstOrThrow();
  await db
    .insertInto("destinations")
    .values({
      ...toColumns(tx, draft),
      laneId: lane.id,
      version: 1,
      createdAt: now,
      updatedAt: now,
    })
    .execute();
  await subscribe(tx, lane.id, draft);
  if (status !== "active") await startAs(tx, lane.id, status);
  await auditDestination(tx, "destination.create", draft, { before: null, after: draft });
  return getDestination(tx, draft.id);
}

/** If two requests take one alias, the second write fails and the engine runs it again. */
async function assertAliasFree({ db }: Transaction, { id, tenant, config }: DestinationDraft) {
  if (config.alias === undefined) return;

  const user = await db
    .selectFrom("destinations")
    .select("id")
    .where("tenant", "=", tenant)
    .where("alias", "=", config.alias)
    .executeTakeFirst();
  if (!user || user.id === id) return;
  throw wrongState(`${quote(config.alias)} already names a destination. Choose another name.`);
}

async function startAs(tx: Transaction, laneId: number, status: "paused" | "disabled") {
  const lane = await lockLane(tx, laneId);
  lane.status = status;
  if (status === "paused") lane.pausedBy = tx.principal.role === "portal" ? "portal" : "admin";
  lane.transitions.push({ type: status, message: `Created as ${status}.` });
  await saveLanes(tx, [lane]);
}

async function replaceDestination(
  tx: Transaction,
  draft: DestinationDraft,
  basis: Pick<StoredDestination, "laneId" | "version">,
): Promise<StoredDestination | null> {
  const { laneId, version } = basis;
  const before = (await lockLane(tx, laneId)).destination?.target;
  await assertAliasFree(tx, draft);

  const { numUpdatedRows } = await tx.db
    .updateTable("destinations")
    .set({ ...toColumns(tx, draft), version: version + 1, updatedAt: tx.now })
    .where("laneId", "=", laneId)
    .where("version", "=", version)
    .executeTakeFirstOrThrow();
  if (numUpdatedRows === 0n || !before) return null;

  await recordEdit(tx, draft.id, before, draft.target);
  await unsubscribe(tx, laneId);
  await subscribe(tx, laneId, draft);
  const lane = await readLane(tx, laneId);
  // A hold, a cooldown and a pace were for the old receiver. The new one is tried at once.
  if (draft.target.url !== before.url) {
    lane.state = { ...withoutSlowdown(lane.state, tx.now), heldUntil: 0 };
  }
  await recallLeasesAhead(tx, [laneId]);
  // Save the lane in any case, because its `disablesAt` depends on the settings.
  await saveLanes(tx, [lane]);
  tx.effects.laneIds.push(laneId);
  return getDestination(tx, draft.id);
}

export async function unsubscribe({ db }: Transaction, laneId: number): Promise<void> {
  await db.deleteFrom("subscriptions").where("laneId", "=", laneId).execute();
}

function subscribe(tx: Transaction, laneId: number, draft: DestinationDraft): Promise<void> {
  const rows = topicsOfDestination(draft.tenant, draft.config).map((topic) => ({ topic, laneId }));
  return tx.dialect.insert("subscriptions", rows);
}

function toColumns({ cipher }: Transaction, { id, tenant, config, target }: DestinationDraft) {
  return {
    id,
    tenant,
    config: JSON.stringify(config),
    target: cipher.encrypt(target),
    alias: config.alias ?? null,
    channels: encodeChannels(config.channels),
    filter: config.filter ?? null,
    apiOnly: isApiOnly(config) ? (1 as const) : (0 as const),
    // The URL's path is left out, because it may contain a secret.
    searchText: [id, tenant, new URL(target.url).host, config.description, config.alias]
      .join("\n")
      .toLowerCase(),
  };
}
