import type { z } from "zod";
import type { EventPage, eventQuery, ListedEvent } from "../../../model/event.ts";
import type { CommandContext } from "../command.ts";
import { formatCount, formatTimestamp, table } from "../format.ts";
import { type ListFlags, MAX_PAGE_SIZE } from "../listing.ts";
import { printNote } from "../output.ts";
import { Progress } from "../progress.ts";
import { EVENT_COLUMNS } from "./view.ts";

/** Without `--all`, a search that has found something ends after this many calls. */
const CALLS_ONCE_FOUND = 4;

/** Prints the newest matches, and says so if older payloads were left unread. */
export async function searchEvents(
  { client, flags, printResult }: CommandContext<ListFlags & { all?: boolean }>,
  query: z.input<typeof eventQuery>,
): Promise<void> {
  const limit = Math.min(flags.limit + 1, MAX_PAGE_SIZE);
  const progress = new Progress();
  const found: ListedEvent[] = [];
  let page: EventPage | undefined;

  try {
    for (let calls = 1; ; calls += 1) {
      page = await client.events.list({ ...query, limit, cursor: page?.nextCursor ?? undefined });
      found.push(...page.data);

      const isEnough = !flags.all && found.length > 0 && calls >= CALLS_ONCE_FOUND;
      if (page.nextCursor === null || found.length > flags.limit || isEnough) break;
      progress.show(null, describeProgress(page));
    }
  } finally {
    progress.clear();
  }

  const shown = found.sort((a, b) => (a.id < b.id ? 1 : -1)).slice(0, flags.limit);
  await printResult(shown, shown.length > 0 ? table(EVENT_COLUMNS, shown) : ["No events match."]);
  if (found.length > shown.length) {
    printNote(`These are the first ${formatCount(shown.length)} found. Raise --limit for more.`);
  } else if (page.nextCursor !== null) {
    printNote(`${describeProgress(page)} Add --all to search the older ones.`);
  }
}

function describeProgress({ searchedUntil }: EventPage): string {
  return `Searched every key, and payloads back to ${formatTimestamp(searchedUntil ?? null)}.`;
}
