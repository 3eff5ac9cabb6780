import type { z } from "zod";
import { byId, readPage } from "../../db/paging.ts";
import type { PortalLinkRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { notFound } from "../../model/errors.ts";
import { newId } from "../../model/ids.ts";
import type { Page } from "../../model/page.ts";
import type { PortalLink, portalLinkQuery } from "../../model/portal-link.ts";
import { formatTime } from "../../model/time.ts";

export async function createPortalLink(
  { db, now }: Transaction,
  { hash, tenant, lifeMs }: { hash: string; tenant: string; lifeMs: number },
): Promise<PortalLink> {
  const row = { id: newId("lnk", now), hash, tenant, expiresAt: now + lifeMs, createdAt: now };
  await db.insertInto("portalTokens").values(row).execute();
  return toLink(row);
}

export async function deletePortalLink({ db }: Transaction, id: string): Promise<void> {
  const deleted = await db
    .deleteFrom("portalTokens")
    .where("id", "=", id)
    .executeTakeFirstOrThrow();
  if (deleted.numDeletedRows === 0n) throw notFound("portal link", id);
}

export async function findPortalLink(tx: Transaction, hash: string): Promise<PortalLink | null> {
  const row = await selectUnexpired(tx).where("hash", "=", hash).executeTakeFirst();
  return row ? toLink(row) : null;
}

export async function listPortalLinks(
  tx: Transaction,
  { limit, cursor, ...equal }: z.output<typeof portalLinkQuery>,
): Promise<Page<PortalLink>> {
  const query = selectUnexpired(tx).where((eb) => eb.and(equal));
  return readPage(query, { limit, cursor }, byId("lnk"), toLink);
}

/** Whether any destination or event belongs to the tenant. */
export async function isTenantInUse({ db }: Transaction, tenant: string): Promise<boolean> {
  const firstOf = (table: "destinations" | "events") =>
    db.selectFrom(table).select("id").where("tenant", "=", tenant).limit(1).executeTakeFirst();
  return Boolean((await firstOf("destinations")) ?? (await firstOf("events")));
}

function selectUnexpired({ db, now }: Transaction) {
  return db.selectFrom("portalTokens").selectAll().where("expiresAt", ">", now);
}

function toLink({ id, tenant, expiresAt, createdAt }: PortalLinkRow): PortalLink {
  return { id, tenant, expiresAt: formatTime(expiresAt), createdAt: formatTime(createdAt) };
}
