import { sql } from "kysely";
import { takeNamedLock } from "../../db/metadata.ts";
import type { Tables } from "../../db/tables.ts";
import { ANY_TIME, type Transaction } from "../../db/transaction.ts";
import { DEFAULT_TENANT } from "../../model/topics.ts";
import { lockLanesOfDeliveries } from "../deliveries/cancel.ts";
import { deleteDestination } from "../destinations/actions.ts";
import { IS_UNUSED_CHANGE } from "../destinations/changes.ts";
import { tenantOfReplay } from "../replays/replays.ts";
import { countSubjectsOf } from "../reports/counts.ts";
import { BATCH, deleteEventsWithoutDeliveries } from "../retention/erase.ts";
import { eraseDeliveries, findPurgeable, purgeEvents } from "../retention/purge.ts";

// Everything that is stored of a tenant, and how to erase it. A new table with a tenant's data
// needs a stage here. A test searches every table after an erasure.

export interface Batch {
  ids: string[];
  /** Where the stage goes on, or null if this batch ends it. */
  next: string | null;
}

interface Stage {
  name: string;
  find(tx: Transaction, tenant: string, cursor: string): Promise<Batch>;
  erase(tx: Transaction, ids: string[], tenant: string): Promise<unknown>;
}

const DESTINATIONS_PER_STEP = 10;

/** On SQLite a live event waits for the step that is running, so a step takes a few milliseconds. */
const EVENTS_PER_STEP = 40;

/** For the tables that have no index by tenant. */
const ROWS_PER_SCAN = 2000;

/** For rows that are gone once erased, so that the same query then finds the next ones. */
function untilNone(rows: { id: string | number }[]): Batch {
  return { ids: rows.map(({ id }) => String(id)), next: rows.length > 0 ? "" : null };
}

/** For a page of rows in the order of their ids, of which only some may be the tenant's. */
function pageOf<Row extends { id: string | number }>(
  rows: Row[],
  isOwn: (row: Row) => boolean = () => true,
): Batch {
  const ids = rows.filter(isOwn).map(({ id }) => String(id));
  return { ids, next: rows.at(-1)?.id.toString() ?? null };
}

function deleteByIds({ db, dialect }: Transaction, table: keyof Tables, ids: string[] | number[]) {
  return db.deleteFrom(table).where(dialect.inList("id", ids)).execute();
}

const destinations: Stage = {
  name: "destinations",
  find: async ({ db }, tenant) =>
    untilNone(
      await db
        .selectFrom("destinations")
        .select("id")
        .where("tenant", "=", tenant)
        .orderBy("laneId")
        .limit(DESTINATIONS_PER_STEP)
        .execute(),
    ),
  async erase(tx, ids, tenant) {
    const own = await tx.db
      .selectFrom("destinations")
      .select("id")
      .where(tx.dialect.inList("id", ids))
      .where("tenant", "=", tenant)
      .orderBy("laneId")
      .execute();
    for (const { id } of own) await deleteDestination(tx, id);
    await deleteRequestKeys(tx, ids);
  },
};

const events: Stage = {
  name: "events",
  async find(tx, tenant, cursor) {
    const ids = await findPurgeable(tx, { tenant }, ANY_TIME, cursor, EVENTS_PER_STEP);
    return { ids, next: ids.at(-1) ?? null };
  },
  erase: (tx, ids) => purgeEvents(tx, ids, true),
};

/** The alerts about other tenants that went to a destination of this one. */
const deliveries: Stage = {
  name: "deliveries",
  find: async ({ db }, tenant) =>
    untilNone(
      await db
        .selectFrom("deliveries")
        .select("id")
        .where("tenant", "=", tenant)
        .orderBy("id", "desc")
        .limit(BATCH)
        .execute(),
    ),
  async erase(tx, ids) {
    await takeNamedLock(tx, "erasure");
    await lockLanesOfDeliveries(tx, ids);
    await deleteEventsWithoutDeliveries(tx, await eraseDeliveries(tx, ids));
  },
};

/** Destinations' old URLs. These rows name no tenant, so all that no delivery needs are deleted. */
const destinationChanges: Stage = {
  name: "destination-changes",
  find: async ({ db }) =>
    untilNone(
      await db
        .selectFrom("destinationChanges")
        .select("id")
        .where(IS_UNUSED_CHANGE)
        .limit(BATCH)
        .execute(),
    ),
  erase: (tx, ids) => deleteByIds(tx, "destinationChanges", ids),
};

/**
 * An id is the source, the tenant and the key, each on a line. The source may be long deleted. The
 * key of the request that created the tenant has its name in place of an event's id.
 */
const idempotencyKeys: Stage = {
  name: "idempotency-keys",
  async find({ db }, tenant, cursor) {
    const rows = await db
      .selectFrom("idempotencyKeys")
      .select(["id", "eventId"])
      .where("id", ">", cursor)
      .orderBy("id")
      .limit(ROWS_PER_SCAN)
      .execute();
    return pageOf(rows, ({ id, eventId }) => (id.split("\n")[1] ?? eventId) === tenant);
  },
  erase: (tx, ids) => deleteByIds(tx, "idempotencyKeys", ids),
};

/** Those that the tenant started, and those that the operator started for it alone. */
const replays: Stage = {
  name: "replays",
  async find({ db }, tenant, cursor) {
    const rows = await db
      .selectFrom("bulkReplays")
      .select(["id", "tenant", "filter"])
      .where("id", ">", cursor)
      .orderBy("id")
      .limit(BATCH)
      .execute();
    const page = pageOf(rows, (row) => tenantOfReplay(row) === tenant);
    // The same page is read again, until the items of its replays are gone too.
    return page.ids.length > 0 ? { ...page, next: cursor } : page;
  },
  async erase({ db, dialect, now }, ids) {
    await db
      .updateTable("bulkReplays")
      .set({ status: "cancelled", phase: "ended", finishedAt: now })
      .where(dialect.inList("id", ids))
      .execute();
    const { numAffectedRows } = await sql`
      delete from replay_items where (replay_id, event_id, destination_id) in (
        select replay_id, event_id, destination_id from replay_items
        where ${dialect.inList("replay_id", ids)} limit ${ROWS_PER_SCAN})`.execute(db);
    if (numAffectedRows) return;

    await db.deleteFrom("replayOutcomes").where(dialect.inList("replayId", ids)).execute();
    await db.deleteFrom("bulkReplays").where(dialect.inList("id", ids)).execute();
  },
};

const jobs: Stage = {
  name: "jobs",
  async find({ db }, tenant, cursor) {
    const rows = await db
      .selectFrom("bulkJobs")
      .select(["id", "tenant", "input"])
      .where("id", ">", cursor)
      .orderBy("id")
      .limit(BATCH)
      .execute();
    return pageOf(rows, (row) => (row.tenant ?? JSON.parse(row.input).filter.tenant) === tenant);
  },
  erase: (tx, ids) => deleteByIds(tx, "bulkJobs", ids),
};

const counts: Stage = {
  name: "counts",
  find: async ({ db }, tenant) =>
    untilNone(
      await db
        .selectFrom("outcomeCounts")
        .select("minute as id")
        .where("subject", "in", countSubjectsOf(tenant))
        .limit(BATCH)
        .execute(),
    ),
  erase: ({ db }, minutes, tenant) =>
    db
      .deleteFrom("outcomeCounts")
      .where("subject", "in", countSubjectsOf(tenant))
      .where("minute", "in", minutes.map(Number))
      .execute(),
};

const outbox: Stage = {
  name: "outbox",
  async find({ db }, tenant, cursor) {
    const rows = await db
      .selectFrom("outbox")
      .select(["id", "tenant"])
      .where("id", ">", Number(cursor))
      .orderBy("id")
      .limit(BATCH)
      .execute();
    return pageOf(rows, (row) => (row.tenant ?? DEFAULT_TENANT) === tenant);
  },
  erase: (tx, ids) => deleteByIds(tx, "outbox", ids.map(Number)),
};

function rowsWithTenant(table: "accessKeys" | "portalTokens" | "inboundSources"): Stage {
  return {
    name: table,
    find: async ({ db }, tenant) =>
      untilNone(
        await db.selectFrom(table).select("id").where("tenant", "=", tenant).limit(BATCH).execute(),
      ),
    async erase(tx, ids) {
      await deleteByIds(tx, table, ids);
      if (table === "inboundSources") await deleteRequestKeys(tx, ids);
    },
  };
}

/** The log keeps who did what and when. The values, which include URLs, go. */
const auditChanges: Stage = {
  name: "audit-changes",
  async find({ db }, tenant, cursor) {
    const rows = await db
      .selectFrom("auditEntries")
      .select("id")
      .where("tenant", "=", tenant)
      .where("id", ">", cursor)
      .orderBy("id")
      .limit(BATCH)
      .execute();
    return pageOf(rows);
  },
  erase: ({ db, dialect }, ids) =>
    db
      .updateTable("auditEntries")
      .set({ changes: null })
      .where(dialect.inList("id", ids))
      .execute(),
};

/** The idempotency keys of the requests that created these. Their ids begin with a role. */
async function deleteRequestKeys({ db, dialect }: Transaction, madeIds: string[]): Promise<void> {
  for (const role of ["admin", "portal"]) {
    await db
      .deleteFrom("idempotencyKeys")
      .where("id", ">", `${role} `)
      .where("id", "<", `${role}!`)
      .where(dialect.inList("eventId", madeIds))
      .execute();
  }
}

/** Destinations are first, because deleting them stops the sending. */
export const STAGES: [Stage, ...Stage[]] = [
  destinations,
  replays,
  jobs,
  events,
  deliveries,
  destinationChanges,
  idempotencyKeys,
  counts,
  outbox,
  rowsWithTenant("inboundSources"),
  rowsWithTenant("portalTokens"),
  rowsWithTenant("accessKeys"),
  auditChanges,
];
