import type { z } from "zod";
import { byId, paged, readPage } from "../../db/paging.ts";
import type { DestinationRow } from "../../db/rows/destinations.ts";
import type { Transaction } from "../../db/transaction.ts";
import type {
  Destination,
  DestinationConfig,
  DestinationStatus,
  destinationQuery,
  Target,
  Transition,
} from "../../model/destination.ts";
import { notFound } from "../../model/errors.ts";
import type { Page, PageQuery } from "../../model/page.ts";
import { formatTime } from "../../model/time.ts";
import { visible } from "../access/confinement.ts";
import { auditDestination } from "./audit.ts";
import { type HealthRow, healthSelection, healthState, isTroubled, toHealth } from "./health.ts";
import { searchDestinations } from "./search.ts";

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

const BY_LANE = { column: "laneId", shape: /^\d{1,15}$/ } as const;

/** A write, because the audit log records it. */
export async function revealTarget(tx: Transaction, id: string): Promise<Target> {
  return (await revealed(tx, await getDestination(tx, id))).target;
}

/** Logs that the answer shows the secret. That of a repeated creation or rotation does too. */
export async function revealed(
  tx: Transaction,
  destination: StoredDestination,
): Promise<StoredDestination> {
  await auditDestination(tx, "destination.read-secret", destination);
  return destination;
}

export async function findDestination(
  tx: Transaction,
  id: string,
): Promise<StoredDestination | null> {
  const row = await selectDestinations(tx).where("destinations.id", "=", id).executeTakeFirst();
  return row ? toStored(tx, row) : null;
}

export async function getDestination(tx: Transaction, id: string): Promise<StoredDestination> {
  const destination = await findDestination(tx, id);
  if (!destination) throw notFound("destination", id);
  return destination;
}

export async function listDestinations(
  tx: Transaction,
  { limit, cursor, search, source, troubled, health, ...equal }: z.output<typeof destinationQuery>,
): Promise<Page<StoredDestination>> {
  let query = selectDestinations(tx).where((eb) => eb.and(equal));
  if (health) query = query.where(healthState(tx.now), "=", health);
  if (troubled !== undefined) {
    const trouble = isTroubled(tx.now);
    query = query.where((eb) => (troubled ? trouble : eb.not(trouble)));
  }
  if (search || source) {
    const candidates = query.clearSelect().select(["laneId", "searchText", "config", "target"]);
    const laneIds = await searchDestinations(tx, { search, source }, { limit, cursor }, (page) =>
      paged(candidates, page, BY_LANE).execute(),
    );
    if (laneIds.length === 0) return { data: [], nextCursor: null };
    query = query.where("laneId", "in", laneIds);
  }
  return readPage(query, { limit, cursor }, BY_LANE, (row) => toStored(tx, row));
}

export async function listTransitions(
  tx: Transaction,
  destinationId: string,
  { limit, cursor }: PageQuery,
): Promise<Page<Transition>> {
  const { laneId } = await getDestination(tx, destinationId);

  const query = tx.db.selectFrom("transitions").selectAll().where("laneId", "=", laneId);
  return readPage(query, { limit, cursor }, byId("trn"), ({ id, type, message, at }) => ({
    id,
    destinationId,
    type,
    message,
    at: formatTime(at),
  }));
}

/** The status is never `deleted` here, because a deleted lane has no destination row. */
export function selectDestinations(tx: Transaction) {
  return tx.db
    .selectFrom("destinations")
    .innerJoin("destinationLanes", "destinationLanes.id", "destinations.laneId")
    .selectAll("destinations")
    .select(["destinationLanes.status", ...healthSelection(tx.now)])
    .where(visible(tx, "destinations"))
    .$narrowType<{ status: DestinationStatus }>();
}

export function toStored(
  { cipher, now }: Transaction,
  selected: DestinationRow & HealthRow & { status: DestinationStatus },
): StoredDestination {
  const {
    state: _state,
    health: _health,
    healthState: _healthState,
    backlog: _backlog,
    ...row
  } = selected;
  return {
    ...row,
    config: JSON.parse(row.config),
    target: cipher.decrypt(row.target),
    health: toHealth(selected, now),
  };
}
