import type { z } from "zod";
import type {
  Destination,
  DestinationConfig,
  DestinationStatus,
  destinationQuery,
  Target,
  Transition,
} from "../model/destination.ts";
import { notFound } from "../model/errors.ts";
import type { Page, PageQuery } from "../model/page.ts";
import { formatTime } from "../model/time.ts";
import { topicsOfDestination } from "../model/topics.ts";
import { type Lane, NEW_LANE } from "../policy/lane.ts";
import { checkedCursor, toPage } from "./paging.ts";
import { lockLane, saveLanes } from "./queue/lanes.ts";
import type { Session } from "./session.ts";
import type { DestinationRow } from "./tables.ts";

export interface DestinationDraft {
  id: string;
  tenant: string;
  config: DestinationConfig;
  target: Target;
}

export interface StoredDestination extends DestinationDraft {
  laneId: number;
  version: number;
  status: DestinationStatus;
  health: Destination["health"];
  createdAt: number;
  updatedAt: number;
}

/** Null if the id is taken. */
export async function createDestination(
  session: Session,
  draft: DestinationDraft,
): Promise<StoredDestination | null> {
  const { db, now } = session;
  if (await findDestination(session, draft.id)) return null;

  const lane = await db
    .insertInto("lanes")
    .values({
      status: "active",
      statusSince: now,
      state: JSON.stringify(NEW_LANE),
      blockedUntil: 0,
    })
    .returning("id")
    .executeTakeFirstOrThrow();
  await db
    .insertInto("destinations")
    .values({ ...toColumns(draft), laneId: lane.id, version: 1, createdAt: now, updatedAt: now })
    .execute();
  await subscribe(session, lane.id, draft);
  return getDestination(session, draft.id);
}

/** Null if the destination has changed or gone since `basis` was read. */
export async function updateDestination(
  session: Session,
  draft: DestinationDraft,
  basis: Pick<StoredDestination, "laneId" | "version">,
): Promise<StoredDestination | null> {
  const { laneId, version } = basis;
  await session.dialect.lockLanes([laneId], []);

  const { numUpdatedRows } = await session.db
    .updateTable("destinations")
    .set({ ...toColumns(draft), version: version + 1, updatedAt: session.now })
    .where("laneId", "=", laneId)
    .where("version", "=", version)
    .executeTakeFirstOrThrow();
  if (numUpdatedRows === 0n) return null;

  await unsubscribe(session, laneId);
  await subscribe(session, laneId, draft);
  // The lane's stored deadlines follow from the rules that have just changed.
  await saveLanes(session, [await lockLane(session, laneId)]);
  session.news.laneIds.push(laneId);
  return getDestination(session, draft.id);
}

export async function findDestination(
  session: Session,
  id: string,
): Promise<StoredDestination | null> {
  const row = await selectDestinations(session)
    .where("destinations.id", "=", id)
    .executeTakeFirst();
  return row ? toStored(row, session.now) : null;
}

export async function getDestination(session: Session, id: string): Promise<StoredDestination> {
  const destination = await findDestination(session, id);
  if (!destination) throw notFound("destination", id);
  return destination;
}

export async function listDestinations(
  session: Session,
  { limit, cursor, ...equal }: z.output<typeof destinationQuery>,
): Promise<Page<StoredDestination>> {
  let query = selectDestinations(session).where((eb) => eb.and(equal));
  if (cursor) query = query.where("laneId", "<", Number(checkedCursor(cursor, /^\d{1,15}$/)));

  const rows = await query
    .orderBy("laneId", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(
    rows,
    limit,
    (row) => String(row.laneId),
    (row) => toStored(row, session.now),
  );
}

export async function listTransitions(
  session: Session,
  destinationId: string,
  { limit, cursor }: PageQuery,
): Promise<Page<Transition>> {
  const { laneId } = await getDestination(session, destinationId);

  let query = session.db.selectFrom("transitions").selectAll().where("laneId", "=", laneId);
  if (cursor) query = query.where("id", "<", checkedCursor(cursor, /^trn_\w+$/));

  const rows = await query
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(
    rows,
    limit,
    (row) => row.id,
    ({ id, type, message, at }) => ({ id, destinationId, type, message, at: formatTime(at) }),
  );
}

export async function unsubscribe({ db }: Session, laneId: number): Promise<void> {
  await db.deleteFrom("subscriptions").where("laneId", "=", laneId).execute();
}

function subscribe(session: Session, laneId: number, draft: DestinationDraft): Promise<void> {
  const rows = topicsOfDestination(draft.tenant, draft.config).map((topic) => ({ topic, laneId }));
  return session.dialect.insert("subscriptions", rows);
}

/** A lane that still has its destination is not `deleted`. */
function selectDestinations({ db }: Session) {
  return db
    .selectFrom("destinations")
    .innerJoin("lanes", "lanes.id", "destinations.laneId")
    .selectAll("destinations")
    .select(["lanes.status", "lanes.state"])
    .$narrowType<{ status: DestinationStatus }>();
}

function toColumns({ id, tenant, config, target }: DestinationDraft) {
  return { id, tenant, config: JSON.stringify(config), target: JSON.stringify(target) };
}

function toStored(
  { state, ...row }: DestinationRow & { status: DestinationStatus; state: string },
  now: number,
): StoredDestination {
  const { breaker, heldUntil }: Lane = JSON.parse(state);
  return {
    ...row,
    config: JSON.parse(row.config),
    target: JSON.parse(row.target),
    health: { breaker: breaker.state, heldUntil: heldUntil > now ? formatTime(heldUntil) : null },
  };
}
