import { queryOptions } from "@tanstack/react-query";
import type { Client, Destination } from "../../src/client/index.ts";
import { nameOf } from "./labels.tsx";

const MAX_LISTED = 20;
const MAX_COMPARED = 1000;

/** The first destinations whose name, URL or id has the text. */
export function matchesQuery(api: Client, text: string, tenant?: string) {
  const search = text.trim() || undefined;
  return queryOptions({
    queryKey: ["matching destinations", search, tenant],
    queryFn: () => api.destinations.list({ search, tenant, limit: MAX_LISTED }),
  });
}

/** The destinations that a typed text may mean. */
export async function findDestinations(api: Client, text: string, tenant?: string) {
  const { data } = await api.destinations.list({ search: text, tenant, limit: MAX_COMPARED });
  return bestMatches(data, text);
}

/** Those whose whole id, or else whole name or URL, is the text. Failing that, all of them. */
export function bestMatches(matches: Destination[], text: string): Destination[] {
  const byId = matches.filter(({ id }) => id === text);
  const byName = matches.filter((it) => [nameOf(it), it.url].includes(text));
  return [byId, byName].find((found) => found.length > 0) ?? matches;
}
