import { sql } from "kysely";
import type { z } from "zod";
import type {
  Destination,
  DestinationConfig,
  DestinationStatus,
  destinationQuery,
  Target,
  Transition,
} from "../model/destination.ts";
import { notFound, ReknockError } from "../model/errors.ts";
import type { Page, PageQuery } from "../model/page.ts";
import { formatTime } from "../model/time.ts";
import { isApiOnly, topicsOfDestination } from "../model/topics.ts";
import { type Lane, NEW_LANE } from "../policy/lane.ts";
import { lockMark } from "./marks.ts";
import { byId, readPage } from "./paging.ts";
import { lockLane, saveLanes } from "./queue/lanes.ts";
import type { Session } from "./session.ts";
import type { DestinationRow } from "./tables.ts";
import { visible } from "./visibility.ts";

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

const MOST_PER_PORTAL = 50;
const BY_LANE = { column: "laneId", shape: /^\d{1,15}$/ } as const;

/** Null if the id is taken. */
export async function createDestination(
  session: Session,
  draft: DestinationDraft,
): Promise<StoredDestination | null> {
  const { db, now } = session;
  if (await findDestination(session, draft.id)) return null;
  if (session.portal !== null) await assertPortalHasRoom(session);

  const lane = await db
    .insertInto("lanes")
    .values({
      status: "active",
      statusSince: now,
      state: JSON.stringify(NEW_LANE),
      breaker: "closed",
      blockedUntil: 0,
    })
    .returning("id")
    .executeTakeFirstOrThrow();
  await db
    .insertInto("destinations")
    .values({
      ...toColumns(session, draft),
      laneId: lane.id,
      version: 1,
      createdAt: now,
      updatedAt: now,
    })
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
    .set({ ...toColumns(session, draft), version: version + 1, updatedAt: session.now })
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
  return row ? toStored(session, row) : null;
}

export async function getDestination(session: Session, id: string): Promise<StoredDestination> {
  const destination = await findDestination(session, id);
  if (!destination) throw notFound("destination", id);
  return destination;
}

export async function listDestinations(
  session: Session,
  { limit, cursor, search, troubled, ...equal }: z.output<typeof destinationQuery>,
): Promise<Page<StoredDestination>> {
  let query = selectDestinations(session).where((eb) => eb.and(equal));
  if (search) {
    const pattern = `%${search.trim().toLowerCase().replace(/[!%_]/g, "!$&")}%`;
    query = query.where(sql<boolean>`search_text like ${pattern} escape '!'`);
  }
  if (troubled !== undefined) {
    const trouble = sql<boolean>`
      (status = 'disabled' or breaker <> 'closed' or blocked_until > ${session.now})`;
    query = query.where((eb) => (troubled ? trouble : eb.not(trouble)));
  }
  return readPage(query, { limit, cursor }, BY_LANE, (row) => toStored(session, row));
}

export async function listTransitions(
  session: Session,
  destinationId: string,
  { limit, cursor }: PageQuery,
): Promise<Page<Transition>> {
  const { laneId } = await getDestination(session, destinationId);

  const query = session.db.selectFrom("transitions").selectAll().where("laneId", "=", laneId);
  return readPage(query, { limit, cursor }, byId("trn"), ({ id, type, message, at }) => ({
    id,
    destinationId,
    type,
    message,
    at: formatTime(at),
  }));
}

export async function unsubscribe({ db }: Session, laneId: number): Promise<void> {
  await db.deleteFrom("subscriptions").where("laneId", "=", laneId).execute();
}

function subscribe(session: Session, laneId: number, draft: DestinationDraft): Promise<void> {
  const rows = topicsOfDestination(draft.tenant, draft.config).map((topic) => ({ topic, laneId }));
  return session.dialect.insert("subscriptions", rows);
}

async function assertPortalHasRoom(session: Session): Promise<void> {
  await lockMark(session, "portal-quotas");
  const existing = await selectDestinations(session).limit(MOST_PER_PORTAL).execute();
  if (existing.length < MOST_PER_PORTAL) return;

  const message = `A tenant may have at most ${MOST_PER_PORTAL} destinations. Delete one first.`;
  throw new ReknockError("wrong_state", message);
}

/** A lane that still has its destination is not `deleted`. */
function selectDestinations(session: Session) {
  return session.db
    .selectFrom("destinations")
    .innerJoin("lanes", "lanes.id", "destinations.laneId")
    .selectAll("destinations")
    .select(["lanes.status", "lanes.state"])
    .where(visible(session, "destinations"))
    .$narrowType<{ status: DestinationStatus }>();
}

function toColumns({ vault }: Session, { id, tenant, config, target }: DestinationDraft) {
  return {
    id,
    tenant,
    config: JSON.stringify(config),
    target: vault.seal(target),
    apiOnly: isApiOnly(config) ? (1 as const) : (0 as const),
    // Not the URL's path, which may be a secret.
    searchText: [id, tenant, new URL(target.url).host, config.description].join("\n").toLowerCase(),
  };
}

function toStored(
  { vault, now }: Session,
  { state, ...row }: DestinationRow & { status: DestinationStatus; state: string },
): StoredDestination {
  const { breaker, heldUntil }: Lane = JSON.parse(state);
  return {
    ...row,
    config: JSON.parse(row.config),
    target: vault.open(row.target),
    health: { breaker: breaker.state, heldUntil: heldUntil > now ? formatTime(heldUntil) : null },
  };
}
