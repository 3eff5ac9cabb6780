import type { DestinationRow } from "../../db/rows/destinations.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { DestinationConfig, Target } from "../../model/destination.ts";
import type { PageQuery } from "../../model/page.ts";
import { subscriptionOf } from "../../model/topics.ts";
import { splitUrl } from "../../model/url-text.ts";

// A URL's path or query may be a secret, so it is stored only in the encrypted `target`, where SQL
// cannot match it. A search therefore reads destinations in batches and matches them here. It never
// matches credentials or headers: a caller cannot read those, and could otherwise guess them.

const BATCH_SIZE = 500;

type Candidate = Pick<DestinationRow, "laneId" | "searchText" | "config" | "target">;

interface Search {
  search?: string;
  source?: string;
}

/**
 * The lane ids of a page of matches, and of one more if there is one. `read` returns the candidates
 * after a cursor, newest first.
 */
export async function searchDestinations(
  tx: Transaction,
  criteria: Search,
  { limit, cursor }: PageQuery,
  read: (page: PageQuery) => Promise<Candidate[]>,
): Promise<number[]> {
  const isMatch = matcherOf(tx, criteria);
  const laneIds: number[] = [];

  for (let after = cursor; laneIds.length <= limit; ) {
    const batch = await read({ limit: BATCH_SIZE, cursor: after });
    laneIds.push(...batch.filter(isMatch).map(({ laneId }) => laneId));
    if (batch.length < BATCH_SIZE) break;
    after = String(batch.at(-1)?.laneId);
  }
  return laneIds.slice(0, limit + 1);
}

function matcherOf({ cipher }: Transaction, { search = "", source }: Search) {
  const text = search.trim().toLowerCase();
  const partOfUrl = /^https?:\/\//.test(text) ? withoutCredentials(text) : text;

  return ({ searchText, config, target }: Candidate): boolean => {
    const settings: DestinationConfig = JSON.parse(config);
    const { sources, eventTypes } = subscriptionOf(settings);
    if (source !== undefined && !sources.includes(source)) return false;

    return (
      searchText.includes(text) ||
      eventTypes.some((type) => type.toLowerCase().includes(text)) ||
      withoutCredentials(cipher.decrypt<Target>(target).url).toLowerCase().includes(partOfUrl)
    );
  };
}

function withoutCredentials(url: string): string {
  const { scheme, host, path, query, fragment } = splitUrl(url);
  return scheme + host + path + query + fragment;
}
