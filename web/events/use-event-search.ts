import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { EventFilter } from "../../src/model/event.ts";
import { useSession } from "../app/session.ts";

const PAGE_SIZE = 25;

/** Once something has been found, the search pauses after this many calls. */
const CALLS_ONCE_FOUND = 4;

/**
 * Follows a search's cursors until it has found a page of events, has read all payloads, or is
 * stopped. A search can be a minute's work, so only a new `startedAt` makes it again, and what it
 * found is still there when the user comes back from an event.
 */
export function useEventSearch(text: string, filter: EventFilter, startedAt: string) {
  const { api } = useSession();
  const query = useInfiniteQuery({
    queryKey: ["event search", startedAt, text, filter],
    queryFn: ({ pageParam }) =>
      api.events.list({ ...filter, q: text, limit: PAGE_SIZE, cursor: pageParam || undefined }),
    initialPageParam: "",
    getNextPageParam: ({ nextCursor }) => nextCursor,
    staleTime: "static",
  });
  /** The index of the call with which the search began or was resumed. Null while it is stopped. */
  const [firstCall, setFirstCall] = useState<number | null>(0);

  const { data, hasNextPage, isFetching, isError, fetchNextPage } = query;
  const pages = data?.pages ?? [];
  const recent = pages.slice(firstCall ?? 0);
  const found = recent.flatMap((page) => page.data).length;
  const isEnough = found >= PAGE_SIZE || (found > 0 && recent.length >= CALLS_ONCE_FOUND);
  const isRunning = firstCall !== null && hasNextPage && !isEnough && !isError;

  useEffect(() => {
    if (data && isRunning && !isFetching) void fetchNextPage({ cancelRefetch: false });
  }, [data, isRunning, isFetching, fetchNextPage]);

  return {
    query,
    events: pages.flatMap((page) => page.data).sort((a, b) => (a.id < b.id ? 1 : -1)),
    /** Null once every payload has been searched. */
    searchedUntil: pages.at(-1)?.searchedUntil ?? null,
    isRunning,
    stop: () => setFirstCall(null),
    resume() {
      setFirstCall(pages.length);
      void fetchNextPage({ cancelRefetch: false });
    },
  };
}
