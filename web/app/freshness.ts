import { type QueryClient, type QueryKey, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { askedAt } from "./query-timing.ts";

// Whether the live figures on the page are up to date. Every polled query is watched here, so no
// page has to ask for it.

/** An answer that has not come after this long is late. */
const LATE_ANSWER_MS = 3000;
/** Figures that were last refreshed this long ago are old, whatever the reason. */
const OLD_FIGURES_MS = 10_000;
const CHECK_MS = 500;

/** The worst first. */
const CAUSES = ["failed", "slow", "paused"] as const;

export interface Staleness {
  cause: (typeof CAUSES)[number];
  /** When the oldest of the figures was read. Null if none has been read yet. */
  updatedAt: number | null;
}

export interface WatchedQuery {
  queryKey: QueryKey;
  isPaused: boolean;
  since: number;
  /** The query has stopped for good, on an error that its page shows. */
  isFinal(error: Error | null): boolean;
}

const watched = new Set<WatchedQuery>();

/** A hidden tab does not refresh, so it gets time to catch up when it is shown again. */
let shownAt = 0;
document.addEventListener("visibilitychange", () => {
  shownAt = Date.now();
});

/** Returns a function that stops the watching. */
export function watchQuery(query: WatchedQuery): () => void {
  watched.add(query);
  return () => void watched.delete(query);
}

/** Null while everything on the page is up to date. */
export function useStaleness(): Staleness | null {
  const queries = useQueryClient();
  const [staleness, setStaleness] = useState(() => findStaleness(queries));

  useEffect(() => {
    const timer = setInterval(() => setStaleness(findStaleness(queries)), CHECK_MS);
    return () => clearInterval(timer);
  }, [queries]);
  return staleness;
}

function findStaleness(queries: QueryClient): Staleness | null {
  const stale = [...watched].flatMap((query) => stalenessOf(query, queries) ?? []);
  const cause = CAUSES.find((each) => stale.some((query) => query.cause === each));
  if (!cause) return null;

  const times = stale.flatMap(({ updatedAt }) => updatedAt ?? []);
  return { cause, updatedAt: times.length > 0 ? Math.min(...times) : null };
}

function stalenessOf(watch: WatchedQuery, queries: QueryClient): Staleness | null {
  const query = queries.getQueryCache().find({ queryKey: watch.queryKey });
  if (!query || watch.isFinal(query.state.error)) return null;

  const { state } = query;
  const now = Date.now();
  const updatedAt = state.dataUpdatedAt || null;
  if (state.error || state.fetchFailureCount > 0) return { cause: "failed", updatedAt };

  const isLate = state.fetchStatus === "fetching" && now - askedAt(query) > LATE_ANSWER_MS;
  if (isLate) return { cause: "slow", updatedAt };

  const isOld = now - Math.max(state.dataUpdatedAt, watch.since, shownAt) > OLD_FIGURES_MS;
  return isOld ? { cause: watch.isPaused ? "paused" : "slow", updatedAt } : null;
}
