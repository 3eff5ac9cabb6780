import type { z } from "zod";
import { byId, readPage } from "../../db/paging.ts";
import type { ReplayRow } from "../../db/rows/bulk-work.ts";
import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import { notFound, quote, ReknockError } from "../../model/errors.ts";
import type { RequestKey } from "../../model/idempotency.ts";
import { newId } from "../../model/ids.ts";
import type { Page } from "../../model/page.ts";
import { OPERATOR } from "../../model/principal.ts";
import type { Replay, replayQuery } from "../../model/replay.ts";
import { formatTime } from "../../model/time.ts";
import { DEFAULT_TENANT } from "../../model/topics.ts";
import { FULL_BUCKET } from "../../policy/token-bucket.ts";
import { auditBulk } from "../access/audit-log.ts";
import { visible } from "../access/confinement.ts";
import { assertReplayQuota } from "../access/quotas.ts";
import { runIdempotently } from "../access/request-keys.ts";
import { lockReplays } from "../dispatch/replay-pacing.ts";
import { sendSystemEvents } from "../ingest/system-events.ts";
import { visibleError } from "../queue/stepped-work.ts";
import { addItems, lockLanesOfGroups } from "./items.ts";
import { type Outcomes, readOutcomes } from "./outcomes.ts";
import type { ItemBatch, ReplayPlan, ReplayRequest } from "./selection.ts";

export function createReplay(
  tx: Transaction,
  plan: ReplayPlan,
  perSecond: number,
  requestKey: RequestKey | null,
): Promise<Replay> {
  return runIdempotently(
    tx,
    requestKey,
    () => insertReplay(tx, plan, perSecond),
    (id) => getReplay(tx, id),
  );
}

/** Adds the first items at once, so that an event sent after the answer cannot overtake them. */
async function insertReplay(
  tx: Transaction,
  { request, startedAt, total, firstBatch }: ReplayPlan,
  perSecond: number,
): Promise<Replay> {
  await assertReplayQuota(tx);
  await lockLanesOfGroups(tx, firstBatch.items);

  const row: ReplayRow = {
    id: newId("rpl", tx.now),
    kind: request.kind,
    status: "running",
    tenant: tx.principal.tenant,
    isByKey: tx.principal.tenant !== null && tx.principal.role !== "portal" ? 1 : 0,
    filter: JSON.stringify(request.filter),
    perSecond,
    total,
    replayed: 0,
    skipped: 0,
    skippedBy: "{}",
    ...progressAfter(firstBatch),
    nextStepAt: tx.now,
    failures: 0,
    error: null,
    bucket: JSON.stringify(FULL_BUCKET),
    createdAt: startedAt,
    finishedAt: null,
  };
  await tx.db.insertInto("bulkReplays").values(row).execute();
  await addItems(tx, row.id, firstBatch.items);
  tx.effects.hasStartedReplay = true;

  const action = request.kind === "backfill" ? "destination.backfill" : "replay.create";
  const changes = changesBetween(null, { filter: request.filter, perSecond, total });
  await auditBulk(tx, { action, resourceId: row.id, changes }, tenantOfReplay(row));
  return withOutcomes(tx, row);
}

/** The tenant that started the replay, or else the one that the operator's filter names. */
export function tenantOfReplay(row: Pick<ReplayRow, "tenant" | "filter">): string | undefined {
  return row.tenant ?? JSON.parse(row.filter).tenant;
}

export function progressAfter({ cursor }: ItemBatch): Pick<ReplayRow, "phase" | "cursor"> {
  return cursor === null ? { phase: "sending", cursor: "" } : { phase: "selecting", cursor };
}

export function requestOf({ kind, filter }: ReplayRow): ReplayRequest {
  return { kind, filter: JSON.parse(filter) };
}

/** A replay sees only what the principal that started it could see. */
export function actingFor(tx: Transaction, { tenant, isByKey }: ReplayRow): Transaction {
  if (tenant === null) return { ...tx, principal: OPERATOR };
  return { ...tx, principal: { role: isByKey ? "admin" : "portal", tenant } };
}

export async function getReplay(tx: Transaction, id: string): Promise<Replay> {
  return withOutcomes(tx, await getRow(tx, id));
}

export async function listReplays(
  tx: Transaction,
  { limit, cursor, ...equal }: z.output<typeof replayQuery>,
): Promise<Page<Replay>> {
  const query = selectReplays(tx).where((eb) => eb.and(equal));
  const { data, nextCursor } = await readPage(query, { limit, cursor }, byId("rpl"), (row) => row);
  const outcomesOf = await readOutcomes(
    tx,
    data.map(({ id }) => id),
  );
  return { data: data.map((row) => toReplay(tx, row, outcomesOf(row.id))), nextCursor };
}

export async function cancelReplay(tx: Transaction, id: string): Promise<Replay> {
  await getRow(tx, id);
  const [row] = await lockReplays(tx, [id]);
  if (row?.status !== "running") {
    throw new ReknockError(
      "wrong_state",
      `Replay ${quote(id)} is already ${row?.status}. Only a running one can be cancelled.`,
    );
  }

  await auditBulk(tx, { action: "replay.cancel", resourceId: id }, tenantOfReplay(row));
  // Wakes the loop that releases its items.
  tx.effects.hasStartedReplay = true;
  return finishReplay(tx, { ...row, status: "cancelled", phase: "releasing", nextStepAt: tx.now });
}

export async function finishReplay(tx: Transaction, ended: ReplayRow): Promise<Replay> {
  const row = { ...ended, error: null, finishedAt: tx.now };
  await tx.dialect.update("bulkReplays", "id", [row]);

  const replay = await withOutcomes(tx, row);
  const tenant = tenantOfReplay(row) ?? DEFAULT_TENANT;
  const summary = summarise(replay);
  const tenantData = row.tenant !== null && !row.isByKey ? replay : undefined;
  await sendSystemEvents(tx, [
    { type: "replay.finished", tenant, summary, data: replay, tenantData },
  ]);
  return replay;
}

function summarise({ id, kind, status, total, replayed, skipped }: Replay): string {
  const ending = status === "cancelled" ? "was cancelled" : "has finished";
  const start =
    kind === "backfill"
      ? `Backfill ${id} ${ending}: of ${total} events, it queued`
      : `Replay ${id} ${ending}: of ${total} deliveries, it restarted`;
  return `${start} ${replayed} and skipped ${skipped}.`;
}

async function getRow(tx: Transaction, id: string): Promise<ReplayRow> {
  const row = await selectReplays(tx).where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("replay", id);
  return row;
}

function selectReplays(tx: Transaction) {
  return tx.db.selectFrom("bulkReplays").selectAll().where(visible(tx, "replays"));
}

async function withOutcomes(tx: Transaction, row: ReplayRow): Promise<Replay> {
  const outcomesOf = await readOutcomes(tx, [row.id]);
  return toReplay(tx, row, outcomesOf(row.id));
}

function toReplay(tx: Transaction, row: ReplayRow, outcomes: Outcomes): Replay {
  const { id, kind, status, perSecond, total, replayed, skipped, error } = row;
  return {
    id,
    kind,
    status,
    filter: JSON.parse(row.filter),
    perSecond,
    total,
    replayed,
    skipped,
    skippedBy: JSON.parse(row.skippedBy),
    ...outcomes,
    error: visibleError(tx, error),
    createdAt: formatTime(row.createdAt),
    finishedAt: formatTime(row.finishedAt),
  };
}
