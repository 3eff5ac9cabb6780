import { sql } from "kysely";
import type { z } from "zod";
import { notFound, quote, ReknockError } from "../../model/errors.ts";
import { newId } from "../../model/ids.ts";
import type { Page } from "../../model/page.ts";
import type { Replay, replayQuery } from "../../model/replay.ts";
import { formatTime } from "../../model/time.ts";
import { DEFAULT_TENANT } from "../../model/topics.ts";
import { FULL_BUCKET } from "../../policy/bucket.ts";
import { sendSystemEvents } from "../alerts/system-events.ts";
import { lockMark } from "../marks.ts";
import type { Selection } from "../matches.ts";
import { byId, readPage } from "../paging.ts";
import type { Session } from "../session.ts";
import type { ReplayRow } from "../tables.ts";
import { visible } from "../visibility.ts";

const MOST_RUNNING_PER_PORTAL = 10;

export async function createReplay(
  session: Session,
  { filter, began, total }: Selection & { total: number },
  perSecond: number,
): Promise<Replay> {
  if (session.portal !== null) await assertPortalHasRoom(session);

  const row: ReplayRow = {
    id: newId("rpl", session.now),
    status: "running",
    tenant: session.portal,
    filter: JSON.stringify(filter),
    perSecond,
    total,
    replayed: 0,
    skipped: 0,
    cursor: "",
    nextStepAt: session.now,
    bucket: JSON.stringify(FULL_BUCKET),
    createdAt: began,
    finishedAt: null,
  };
  await session.db.insertInto("replays").values(row).execute();
  session.news.hasStartedReplay = true;
  return toReplay(row);
}

export async function getReplay(session: Session, id: string): Promise<Replay> {
  const row = await selectReplays(session).where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("replay", id);
  return toReplay(row);
}

export async function listReplays(
  session: Session,
  { limit, cursor, ...equal }: z.output<typeof replayQuery>,
): Promise<Page<Replay>> {
  const query = selectReplays(session).where((eb) => eb.and(equal));
  return readPage(query, { limit, cursor }, byId("rpl"), toReplay);
}

export async function cancelReplay(session: Session, id: string): Promise<Replay> {
  await getReplay(session, id);
  const [row] = await lockReplays(session, [id]);
  if (row?.status === "running") return finishReplay(session, { ...row, status: "cancelled" });

  throw new ReknockError(
    "wrong_state",
    `Replay ${quote(id)} is already ${row?.status}. Only a running one can be cancelled.`,
  );
}

/** An update that changes nothing is the way to lock rows that every engine has. */
export function lockReplays({ db, dialect }: Session, ids: string[]): Promise<ReplayRow[]> {
  return db
    .updateTable("replays")
    .set({ total: sql`total` })
    .where(dialect.among("id", ids))
    .returningAll()
    .execute();
}

export async function finishReplay(session: Session, ended: ReplayRow): Promise<Replay> {
  const row = { ...ended, finishedAt: session.now };
  await session.dialect.update("replays", "id", [row]);

  const replay = toReplay(row);
  const tenant = row.tenant ?? JSON.parse(row.filter).tenant ?? DEFAULT_TENANT;
  await sendSystemEvents(session, [{ type: "replay.finished", tenant, data: replay }]);
  return replay;
}

async function assertPortalHasRoom(session: Session): Promise<void> {
  await lockMark(session, "portal-quotas");
  const running = await selectReplays(session).where("status", "=", sql.lit("running")).execute();
  if (running.length < MOST_RUNNING_PER_PORTAL) return;

  throw new ReknockError(
    "wrong_state",
    `${MOST_RUNNING_PER_PORTAL} replays are running already. Wait for one, or cancel one.`,
  );
}

function selectReplays(session: Session) {
  return session.db.selectFrom("replays").selectAll().where(visible(session, "replays"));
}

function toReplay(row: ReplayRow): Replay {
  const { id, status, perSecond, total, replayed, skipped } = row;
  return {
    id,
    status,
    filter: JSON.parse(row.filter),
    perSecond,
    total,
    replayed,
    skipped,
    createdAt: formatTime(row.createdAt),
    finishedAt: formatTime(row.finishedAt),
  };
}
