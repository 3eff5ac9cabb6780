import { type DestinationStatus, initialStatus } from "../../model/destination.ts";
import { notFound } from "../../model/errors.ts";
import type { RequestKey } from "../../model/idempotency.ts";
import { newId } from "../../model/ids.ts";
import { parse } from "../../model/validation.ts";
import type {
  DestinationDraft,
  StoredDestination,
} from "../../operations/destinations/destinations.ts";
import type { UpdateAction } from "../../operations/destinations/save-destination.ts";
import type { Store } from "../../operations/store.ts";
import { assertSavable } from "./destination-checks.ts";

/** Creates the destination, under a generated id if its own is in use. */
export async function insertDestination(
  store: Store,
  draft: DestinationDraft,
  status: DestinationStatus,
  requestKey: RequestKey | null,
): Promise<StoredDestination> {
  const stored = await store.createDestination(draft, status, requestKey);
  return (
    stored ??
    insertDestination(store, { ...draft, id: newId("dst", Date.now()) }, status, requestKey)
  );
}

/** Reads, changes and writes, and retries if another writer changed the destination in between. */
export async function saveDestination(
  store: Store,
  id: string,
  draftFrom: (before: StoredDestination | null) => DestinationDraft,
  options: { status?: unknown; action?: UpdateAction; requestKey?: RequestKey | null } = {},
): Promise<StoredDestination> {
  const { status, action = "destination.update", requestKey = null } = options;
  const before = await store.findDestination(id);
  const draft = draftFrom(before);
  await assertSavable(store, draft, before);
  const saved = before
    ? await store.updateDestination(draft, before, { action, requestKey })
    : await store.createDestination(draft, parseStatus(status), requestKey);
  if (saved) return saved;

  // An id that is taken and yet not visible is another tenant's.
  const mayBeAnothers = !before && store.principal.tenant !== null;
  if (mayBeAnothers && !(await store.findDestination(id))) throw notFound("destination", id);
  return saveDestination(store, id, draftFrom, options);
}

export function parseStatus(given: unknown): DestinationStatus {
  return parse(initialStatus, given, { subject: "status" });
}
