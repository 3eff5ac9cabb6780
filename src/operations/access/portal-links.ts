import type { z } from "zod";
import { byId, readPage } from "../../db/paging.ts";
import type { PortalLinkRow } from "../../db/rows/access.ts";
import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import { notFound, ReknockError } from "../../model/errors.ts";
import { newId } from "../../model/ids.ts";
import type { Page } from "../../model/page.ts";
import type { PortalLink, portalLinkQuery } from "../../model/portal-link.ts";
import { formatTime } from "../../model/time.ts";
import { audit } from "./audit-log.ts";
import { visible } from "./confinement.ts";
import { isNotErasing, useExactTenant } from "./tenant-use.ts";

export async function createPortalLink(
  tx: Transaction,
  { hash, tenant, lifeMs }: { hash: string; tenant: string; lifeMs: number },
): Promise<PortalLink> {
  const { db, now } = tx;
  await useExactTenant(tx, tenant);

  const row = { id: newId("lnk", now), hash, tenant, expiresAt: now + lifeMs, createdAt: now };
  await db.insertInto("portalTokens").values(row).execute();
  const changes = changesBetween(null, { expiresAt: formatTime(row.expiresAt) });
  await audit(tx, { action: "portal-link.create", resourceId: row.id, tenant, changes });
  return toLink(row);
}

export async function deletePortalLink(tx: Transaction, id: string): Promise<void> {
  const deleted = await tx.db
    .deleteFrom("portalTokens")
    .where("id", "=", id)
    .where(visible(tx, "portalLinks"))
    .returning("tenant")
    .executeTakeFirst();
  if (!deleted) throw notFound("portal link", id);
  await audit(tx, { action: "portal-link.revoke", resourceId: id, tenant: deleted.tenant });
}

/** The link whose token is calling. A portal sees no links, so it is named by the principal. */
export async function deleteOwnPortalLink(tx: Transaction): Promise<void> {
  const { actor, tenant } = tx.principal;
  if (actor?.kind !== "portal") {
    throw new ReknockError("forbidden", "Only a portal link can log out. Revoke a key instead.");
  }
  await deletePortalLink({ ...tx, principal: { role: "admin", tenant, actor } }, actor.id);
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

function selectUnexpired(tx: Transaction) {
  return tx.db
    .selectFrom("portalTokens")
    .selectAll()
    .where("expiresAt", ">", tx.now)
    .where(visible(tx, "portalLinks"))
    .where(isNotErasing("portal_tokens"));
}

function toLink({ id, tenant, expiresAt, createdAt }: PortalLinkRow): PortalLink {
  return { id, tenant, expiresAt: formatTime(expiresAt), createdAt: formatTime(createdAt) };
}
