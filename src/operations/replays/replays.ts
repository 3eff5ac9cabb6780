import type { z } from "zod";
import { byId, readPage } from "../../db/paging.ts";
import type { ReplayRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { notFound, quote, ReknockError } from "../../model/errors.ts";
import type { RequestKey } from "../../model/idempotency.ts";
import { newId } from "../../model/ids.ts";
import type { Page } from "../../model/page.ts";
import type { Replay, replayQuery } from "../../model/replay.ts";
import { formatTime } from "../../model/time.ts";
import { DEFAULT_TENANT } from "../../model/topics.ts";
import { FULL_BUCKET } from "../../policy/token-bucket.ts";
import { visible } from "../access/confinement.ts";
import { assertReplayQuota } from "../access/quotas.ts";
import { runIdempotently } from "../access/request-keys.ts";
import type { Selection } from "../deliveries/filters.ts";
import { lockReplays } from "../dispatch/replay-pacing.ts";
import { sendSystemEvents } from "../ingest/system-events.ts";

/** The database's own words may name its tables or other tenants' data. */
const ERROR_FOR_PORTALS = "The gateway cannot continue it just now. The operator can see why.";

export function createReplay(
  tx: Transaction,
  matches: Selection & { total: number },
  perSecond: number,
  requestKey: RequestKey | null,
): Promise<Replay> {
  return runIdempotently(
    tx,
    requestKey,
    () => insertReplay(tx, matches, perSecond),
    (id) => getReplay(tx, id),
  );
}

async function insertReplay(
  tx: Transaction,
  { filter, startedAt, total }: Selection & { total: number },
  perSecond: number,
): Promise<Replay> {
  await assertReplayQuota(tx);

  const row: ReplayRow = {
    id: newId("rpl", tx.now),
    status: "running",
    tenant: tx.principal.tenant,
    filter: JSON.stringify(filter),
    perSecond,
    total,
    replayed: 0,
    skipped: 0,
    cursor: "",
    nextStepAt: tx.now,
    failures: 0,
    error: null,
    bucket: JSON.stringify(FULL_BUCKET),
    createdAt: startedAt,
    finishedAt: null,
  };
  await tx.db.insertInto("bulkReplays").values(row).execute();
  tx.effects.hasStartedReplay = true;
  return toReplay(tx, row);
}

export async function getReplay(tx: Transaction, id: string): Promise<Replay> {
  const row = await selectReplays(tx).where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("replay", id);
  return toReplay(tx, row);
}

export async function listReplays(
  tx: Transaction,
  { limit, cursor, ...equal }: z.output<typeof replayQuery>,
): Promise<Page<Replay>> {
  const query = selectReplays(tx).where((eb) => eb.and(equal));
  return readPage(query, { limit, cursor }, byId("rpl"), (row) => toReplay(tx, row));
}

export async function cancelReplay(tx: Transaction, id: string): Promise<Replay> {
  await getReplay(tx, id);
  const [row] = await lockReplays(tx, [id]);
  if (row?.status === "running") return finishReplay(tx, { ...row, status: "cancelled" });

  throw new ReknockError(
    "wrong_state",
    `Replay ${quote(id)} is already ${row?.status}. Only a running one can be cancelled.`,
  );
}

export async function finishReplay(tx: Transaction, ended: ReplayRow): Promise<Replay> {
  const row = { ...ended, error: null, finishedAt: tx.now };
  await tx.dialect.update("bulkReplays", "id", [row]);

  const replay = toReplay(tx, row);
  const tenant = row.tenant ?? JSON.parse(row.filter).tenant ?? DEFAULT_TENANT;
  const summary =
    `Replay ${row.id} ${row.status === "cancelled" ? "was cancelled" : "has finished"}: of ` +
    `${row.total} deliveries, it restarted ${row.replayed} and skipped ${row.skipped}.`;
  await sendSystemEvents(tx, [{ type: "replay.finished", tenant, summary, data: replay }]);
  return replay;
}

function selectReplays(tx: Transaction) {
  return tx.db.selectFrom("bulkReplays").selectAll().where(visible(tx, "replays"));
}

function toReplay({ principal }: Transaction, row: ReplayRow): Replay {
  const { id, status, perSecond, total, replayed, skipped, error } = row;
  return {
    id,
    status,
    filter: JSON.parse(row.filter),
    perSecond,
    total,
    replayed,
    skipped,
    error: error !== null && principal.role === "portal" ? ERROR_FOR_PORTALS : error,
    createdAt: formatTime(row.createdAt),
    finishedAt: formatTime(row.finishedAt),
  };
}
