import type { ListedEvent } from "../model/event.ts";
import type { Store } from "../operations/store.ts";

/**
 * Events with their outcomes and previews, newest first. A preview that is in `known` is kept, and
 * the others are the starts of their payloads.
 */
export async function readPreviewedEvents(
  store: Store,
  ids: string[],
  known: ReadonlyMap<string, string | null> = new Map(),
): Promise<ListedEvent[]> {
  if (ids.length === 0) return [];

  const events = await store.readEventsWithOutcomes(ids);
  const previews = new Map(known);
  const missing = events.filter(({ id }) => !known.has(id)).map(({ id, size }) => ({ id, size }));
  while (missing.length > 0) {
    const step = await store.previewPayloads(missing);
    for (const [id, preview] of step) previews.set(id, preview);
    missing.splice(0, step.length);
  }
  return events.map((event) => ({ ...event, preview: previews.get(event.id) ?? null }));
}
