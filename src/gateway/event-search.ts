import { setTimeout as sleep } from "node:timers/promises";
import { quote, ReknockError } from "../model/errors.ts";
import type { EventPage } from "../model/event.ts";
import { timeOfId } from "../model/ids.ts";
import type { PageQuery } from "../model/page.ts";
import { MEGABYTE } from "../model/size.ts";
import { formatTime } from "../model/time.ts";
import type { EventSearch, PayloadMatch } from "../operations/deliveries/event-search.ts";
import type { Store } from "../operations/store.ts";
import { readPreviewedEvents } from "./event-previews.ts";
import { searchLargePayload } from "./large-payload-search.ts";

// Keys are looked up in indexes, and payloads are read from the newest back, a bounded amount in
// each call. A match by key does not wait for the payloads to reach it: it is in the first page
// that has room, which may be before a page with a newer match by payload.

/** How much of the payloads one call reads. */
interface Budget {
  events: number;
  bytes: number;
  /** A quick call never pauses for other work, and leaves a large payload to the next call. */
  isQuick: boolean;
}

/** For a call that has matches by key to return. */
const QUICK: Budget = { events: 300, bytes: MEGABYTE / 2, isQuick: true };

/** Small, so that a search for a key that no event has is answered quickly too. */
const FIRST: Budget = { events: 500, bytes: MEGABYTE, isQuick: false };
const LATER: Budget = { events: 10_000, bytes: 16 * MEGABYTE, isQuick: false };

const MAX_REST_MS = 100;

/** The ids below which payloads and keys are still to be searched. Null is the newest event. */
interface Position {
  payloads: string | null;
  keys: string | null;
}

const NO_MORE_KEYS = "end";
const CURSOR = /^(evt_[\da-v]{11}\w*)\.(evt_\w+|end)$/;

let runningSearches = 0;

export async function searchEvents(
  store: Store,
  search: EventSearch,
  { limit, cursor }: PageQuery,
): Promise<EventPage> {
  const from = parseCursor(cursor);
  const byKey =
    from.keys === NO_MORE_KEYS ? [] : await store.findEventsByKey(search, from.keys, limit + 1);

  const budget = byKey.length > 0 ? QUICK : cursor === undefined ? FIRST : LATER;
  runningSearches += 1;
  const { matches, reached } = await scan(store, search, from.payloads, limit, budget).finally(
    () => {
      runningSearches -= 1;
    },
  );

  const found = [...byKey, ...matches.map(({ id }) => id)].sort().reverse();
  const previews = new Map(matches.map(({ id, preview }) => [id, preview]));
  const data = await readPreviewedEvents(store, found.slice(0, limit), previews);

  // Matches that had no room in this page are found again by the next call.
  const cutAt = found.length > limit ? found[limit - 1] : undefined;
  const payloads = cutAt !== undefined && cutAt > (reached ?? "") ? cutAt : reached;
  if (payloads === null) return { data, nextCursor: null, searchedUntil: null };

  const keys = byKey.some((id) => id < (cutAt ?? "")) ? cutAt : NO_MORE_KEYS;
  return { data, nextCursor: `${payloads}.${keys}`, searchedUntil: formatTime(timeOfId(payloads)) };
}

function parseCursor(cursor: string | undefined): Position {
  if (cursor === undefined) return { payloads: null, keys: null };

  const [, payloads, keys] = CURSOR.exec(cursor) ?? [];
  if (payloads && keys) return { payloads, keys };
  throw new ReknockError(
    "invalid_request",
    `cursor ${quote(cursor)} is not from a search. Pass the nextCursor of the page before.`,
  );
}

/** Reads payloads until there are over `limit` matches. `reached` is null if none is left. */
async function scan(
  store: Store,
  search: EventSearch,
  from: string | null,
  limit: number,
  budget: Budget,
): Promise<{ matches: PayloadMatch[]; reached: string | null }> {
  const matches: PayloadMatch[] = [];
  let { events, bytes } = budget;
  let reached = from;

  for (;;) {
    const startedAt = performance.now();
    const step = await store.scanPayloads(search, reached);
    matches.push(...step.matches);
    if (step.isLast) return { matches, reached: null };

    reached = step.lastId ?? reached;
    events -= step.events;
    bytes -= step.bytes;
    // An id with one more character sorts just after it, so the next call begins with this event.
    if (step.large && budget.isQuick) return { matches, reached: `${step.large.id}_` };

    if (step.large) {
      const { match, bytesRead } = await searchLargePayload(store, step.large, search.text, rest);
      if (match) matches.push(match);
      reached = step.large.id;
      bytes -= Math.max(bytesRead, step.large.size);
    }
    if (events <= 0 || bytes <= 0 || matches.length > limit) return { matches, reached };
    if (budget === LATER && !step.large) await rest(startedAt);
  }
}

/** Leaves the process and the database at least half of their time, however many are searching. */
function rest(workStartedAt: number): Promise<void> {
  return sleep(Math.min((performance.now() - workStartedAt) * runningSearches, MAX_REST_MS));
}
