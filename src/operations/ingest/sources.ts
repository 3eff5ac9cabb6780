import type { z } from "zod";
import { readPage } from "../../db/paging.ts";
import type { SourceRow } from "../../db/rows/events.ts";
import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import { notFound } from "../../model/errors.ts";
import type { RequestKey } from "../../model/idempotency.ts";
import { newId } from "../../model/ids.ts";
import { type Keyring, secretsAt } from "../../model/keyring.ts";
import { MASK } from "../../model/mask.ts";
import type { Page } from "../../model/page.ts";
import { parseSourceConfig, type SourceConfig, type sourceQuery } from "../../model/source.ts";
import type { Signer } from "../../signing/providers/providers.ts";
import { audit } from "../access/audit-log.ts";
import { visible } from "../access/confinement.ts";
import { runIdempotently } from "../access/request-keys.ts";
import { isNotErasing, useTenant } from "../access/tenant-use.ts";
import { sourceState } from "./source-state.ts";

export interface SourceDraft {
  id: string;
  tenant: string;
  config: SourceConfig;
  /** Null for the provider `none`. */
  keyring: Keyring | null;
  verifyToken: string | null;
}

/** What the column `keyring` holds. */
type Secrets = Keyring & { verifyToken?: string };

export type StoredSource = SourceDraft & Omit<SourceRow, "config" | "keyring">;

const BY_POSITION = { column: "position", shape: /^src_\w+$/ } as const;

/** Null if the id is taken. A repeat of `requestKey` gets the source that it first created. */
export function createSource(
  tx: Transaction,
  draft: SourceDraft,
  requestKey: RequestKey | null = null,
): Promise<StoredSource | null> {
  return runIdempotently(
    tx,
    requestKey,
    () => insertSource(tx, draft),
    async (id) => (await findSources(tx, [id])).find(({ tenant }) => tenant === draft.tenant),
  );
}

async function insertSource(tx: Transaction, draft: SourceDraft): Promise<StoredSource | null> {
  const { db, now } = tx;
  await useTenant(tx, draft.tenant);

  const fresh = { position: newId("src", now), version: 1, refusals: 0 };
  const row = await db
    .insertInto("inboundSources")
    .values({ ...toColumns(tx, draft), ...fresh, createdAt: now, updatedAt: now })
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .executeTakeFirst();
  if (!row) return null;

  await auditSource(tx, "source.create", null, draft);
  return toStored(tx, row);
}

/** Null if the source has been changed or deleted since `basis` was read. */
export async function updateSource(
  tx: Transaction,
  draft: SourceDraft,
  basis: StoredSource,
  action: "source.update" | "source.rotate-secret",
): Promise<StoredSource | null> {
  const row = await tx.db
    .updateTable("inboundSources")
    .set({ ...toColumns(tx, draft), version: basis.version + 1, updatedAt: tx.now })
    .$if(draft.config.limits.perSecond !== basis.config.limits.perSecond, (update) =>
      update.set({ ratePaidUntil: 0 }),
    )
    .where("position", "=", basis.position)
    .where("version", "=", basis.version)
    .returningAll()
    .executeTakeFirst();
  if (!row) return null;

  await auditSource(tx, action, basis, draft);
  return toStored(tx, row);
}

export async function deleteSource(tx: Transaction, id: string): Promise<void> {
  const deleted = await tx.db
    .deleteFrom("inboundSources")
    .where("id", "=", id)
    .where(visible(tx, "sources"))
    .returning("tenant")
    .executeTakeFirst();
  if (!deleted) throw notFound("source", id);
  await audit(tx, { action: "source.delete", resourceId: id, tenant: deleted.tenant });
}

export async function findSources(tx: Transaction, ids: string[]): Promise<StoredSource[]> {
  if (ids.length === 0) return [];

  const rows = await selectSources(tx).where(tx.dialect.inList("id", ids)).execute();
  return rows.map((row) => toStored(tx, row));
}

export async function listSources(
  tx: Transaction,
  { limit, cursor, troubled, ...equal }: z.output<typeof sourceQuery>,
): Promise<Page<StoredSource>> {
  const query = selectSources(tx)
    .where((eb) => eb.and(equal))
    .$if(troubled !== undefined, (all) =>
      all.where(sourceState(tx.now), troubled ? "<>" : "=", "healthy"),
    );
  return readPage(query, { limit, cursor }, BY_POSITION, (row) => toStored(tx, row));
}

function selectSources(tx: Transaction) {
  return tx.db
    .selectFrom("inboundSources")
    .selectAll()
    .where(visible(tx, "sources"))
    .where(isNotErasing("inbound_sources"));
}

function auditSource(
  tx: Transaction,
  action: "source.create" | "source.update" | "source.rotate-secret",
  before: SourceDraft | null,
  after: SourceDraft,
): Promise<void> {
  const fieldsOf = ({ config, keyring, verifyToken }: SourceDraft) => ({
    ...config,
    limits: config.limits.perSecond === null ? null : config.limits,
    secret: keyring?.secret,
    verifyToken,
  });
  const changes = changesBetween(before && fieldsOf(before), fieldsOf(after), (fields) => ({
    ...fields,
    secret: fields.secret && MASK,
    verifyToken: fields.verifyToken && MASK,
  }));
  return audit(tx, { action, resourceId: after.id, tenant: after.tenant, changes });
}

function toColumns({ cipher }: Transaction, draft: SourceDraft) {
  const { id, tenant, config, keyring, verifyToken } = draft;
  const secrets: Secrets | null = keyring && { ...keyring, verifyToken: verifyToken ?? undefined };
  return {
    id,
    tenant,
    config: JSON.stringify(config),
    keyring: secrets && cipher.encrypt(secrets),
  };
}

function toStored({ cipher }: Transaction, row: SourceRow): StoredSource {
  const secrets = row.keyring === null ? null : cipher.decrypt<Secrets>(row.keyring);
  return {
    ...row,
    config: parseSourceConfig(row.config),
    keyring: secrets && { secret: secrets.secret, retiring: secrets.retiring },
    verifyToken: secrets?.verifyToken ?? null,
  };
}

/** For signing a source's events again. Null if it has no secret. */
export function signerOf({ config, keyring }: SourceDraft, now: number): Signer | null {
  const { provider, hmac, token } = config;
  return keyring && { provider, hmac, token, secrets: secretsAt(keyring, now) };
}
