import { type Purge, type PurgeInput, purgeInput } from "../model/purge.ts";
import { parse } from "../model/validation.ts";
import type { Store } from "../store/store.ts";
import { inBatches } from "./batches.ts";

export async function purge(store: Store, input: PurgeInput): Promise<Purge> {
  const { filter, includeUndelivered, dryRun } = parse(purgeInput, input);
  const began = await store.currentTime();
  const act = dryRun ? store.weighEvents : store.purgeEvents;

  const total: Purge = { events: 0, deliveries: 0, bytes: 0, kept: 0 };
  await inBatches(
    (before) => store.findPurgeable(filter, began, before),
    async (ids) => {
      const { events, deliveries, bytes, kept } = await act(ids, includeUndelivered);
      total.events += events;
      total.deliveries += deliveries;
      total.bytes += bytes;
      total.kept += kept;
    },
  );

  if (!dryRun) await store.shrink(0);
  return total;
}
