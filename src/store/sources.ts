import type { z } from "zod";
import { notFound } from "../model/errors.ts";
import { newId } from "../model/ids.ts";
import type { Keyring } from "../model/keyring.ts";
import type { Page } from "../model/page.ts";
import type { SourceConfig, sourceQuery } from "../model/source.ts";
import { readPage } from "./paging.ts";
import type { Session } from "./session.ts";
import type { SourceRow } from "./tables.ts";

export interface SourceDraft {
  id: string;
  tenant: string;
  config: SourceConfig;
  /** Null for the provider `none`. */
  keyring: Keyring | null;
}

export type StoredSource = SourceDraft & Omit<SourceRow, "config" | "keyring">;

export interface Refusals {
  sourceId: string;
  count: number;
  lastCause: string;
}

const BY_POSITION = { column: "position", shape: /^src_\w+$/ } as const;

/** Null if the id is taken. */
export async function createSource(
  session: Session,
  draft: SourceDraft,
): Promise<StoredSource | null> {
  const { db, now } = session;
  const fresh = { position: newId("src", now), version: 1, refusals: 0 };
  const row = await db
    .insertInto("sources")
    .values({ ...toColumns(session, draft), ...fresh, createdAt: now, updatedAt: now })
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .executeTakeFirst();
  return row ? toStored(session, row) : null;
}

/** Null if the source has changed or gone since `basis` was read. */
export async function updateSource(
  session: Session,
  draft: SourceDraft,
  basis: Pick<StoredSource, "position" | "version">,
): Promise<StoredSource | null> {
  const row = await session.db
    .updateTable("sources")
    .set({ ...toColumns(session, draft), version: basis.version + 1, updatedAt: session.now })
    .where("position", "=", basis.position)
    .where("version", "=", basis.version)
    .returningAll()
    .executeTakeFirst();
  return row ? toStored(session, row) : null;
}

export async function deleteSource({ db }: Session, id: string): Promise<void> {
  const deleted = await db.deleteFrom("sources").where("id", "=", id).executeTakeFirstOrThrow();
  if (deleted.numDeletedRows === 0n) throw notFound("source", id);
}

export async function findSources(session: Session, ids: string[]): Promise<StoredSource[]> {
  if (ids.length === 0) return [];

  const query = session.db.selectFrom("sources").selectAll();
  const rows = await query.where(session.dialect.among("id", ids)).execute();
  return rows.map((row) => toStored(session, row));
}

export async function listSources(
  session: Session,
  { limit, cursor, ...equal }: z.output<typeof sourceQuery>,
): Promise<Page<StoredSource>> {
  const query = session.db
    .selectFrom("sources")
    .selectAll()
    .where((eb) => eb.and(equal));
  return readPage(query, { limit, cursor }, BY_POSITION, (row) => toStored(session, row));
}

export async function countRefusals({ db, now }: Session, refusals: Refusals[]): Promise<void> {
  const sorted = refusals.toSorted((a, b) => (a.sourceId < b.sourceId ? -1 : 1));
  for (const { sourceId, count, lastCause } of sorted) {
    await db
      .updateTable("sources")
      .set((eb) => ({ refusals: eb("refusals", "+", count) }))
      .set({ lastRefusal: lastCause, lastRefusalAt: now })
      .where("id", "=", sourceId)
      .execute();
  }
}

function toColumns({ vault }: Session, { id, tenant, config, keyring }: SourceDraft) {
  return { id, tenant, config: JSON.stringify(config), keyring: keyring && vault.seal(keyring) };
}

function toStored({ vault }: Session, row: SourceRow): StoredSource {
  const keyring = row.keyring === null ? null : vault.open<Keyring>(row.keyring);
  return { ...row, config: JSON.parse(row.config), keyring };
}
