import type { z } from "zod";
import { byId, readPage } from "../../db/paging.ts";
import type { AuditRow } from "../../db/rows/access.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { AuditEntry, auditQuery } from "../../model/audit.ts";
import { idCeiling, idFloor, newId } from "../../model/ids.ts";
import type { Page } from "../../model/page.ts";
import { formatTime } from "../../model/time.ts";
import { visible } from "./confinement.ts";

export interface NewAuditEntry extends Pick<AuditEntry, "action" | "resourceId" | "tenant"> {
  /** With secrets masked. */
  changes?: AuditEntry["changes"];
  isOperatorOnly?: boolean;
}

/** Call this in the transaction that makes the change. It writes nothing for background work. */
export async function audit(tx: Transaction, entry: NewAuditEntry): Promise<void> {
  const { actor } = tx.principal;
  if (!actor) return;

  const { action, resourceId, tenant, changes = {}, isOperatorOnly } = entry;
  await tx.dialect.insert("auditEntries", [
    {
      id: newId("aud", tx.now),
      at: tx.now,
      actorKind: actor.kind,
      actorId: actor.id,
      actorName: actor.name,
      action,
      resourceId,
      tenant,
      isOperatorOnly: isOperatorOnly ? 1 : 0,
      changes: Object.keys(changes).length > 0 ? tx.cipher.encrypt(changes) : null,
    },
  ]);
}

/** For work that a filter selects. A tenant's keys see only what the tenant started itself. */
export function auditBulk(
  tx: Transaction,
  entry: Pick<NewAuditEntry, "action" | "resourceId" | "changes">,
  filteredTenant: string | undefined,
): Promise<void> {
  const { tenant } = tx.principal;
  return audit(tx, {
    ...entry,
    tenant: tenant ?? filteredTenant ?? null,
    isOperatorOnly: tenant === null,
  });
}

export function listAuditEntries(
  tx: Transaction,
  { limit, cursor, since, until, ...equal }: z.output<typeof auditQuery>,
): Promise<Page<AuditEntry>> {
  let query = tx.db
    .selectFrom("auditEntries")
    .selectAll()
    .where(visible(tx, "auditLog"))
    .where((eb) => eb.and(equal));
  if (since) {
    const time = Date.parse(since);
    query = query.where("at", ">=", time).where("id", ">=", idFloor("aud", time));
  }
  if (until) {
    const time = Date.parse(until);
    query = query.where("at", "<", time).where("id", "<", idCeiling("aud", time));
  }
  return readPage(query, { limit, cursor }, byId("aud"), (row) => toEntry(tx, row));
}

function toEntry({ cipher }: Transaction, row: AuditRow): AuditEntry {
  const { id, action, resourceId, tenant, changes } = row;
  return {
    id,
    at: formatTime(row.at),
    actor: { kind: row.actorKind, id: row.actorId, name: row.actorName },
    action,
    resourceId,
    tenant,
    changes: changes === null ? {} : cipher.decrypt(changes),
  };
}
