import {
  MutationCache,
  QueryCache,
  QueryClient,
  type QueryKey,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { useEffect } from "react";
import { ApiError } from "../../src/client/index.ts";
import { watchQuery } from "./freshness.ts";
import { timeQueries, usualDurationMs } from "./query-timing.ts";
import { useSession } from "./session.ts";

const REFRESH_MS = 2000;
const MAX_REFRESH_MS = 30_000;

/**
 * A slow query waits this many times its own duration before it runs again, so that an open tab
 * cannot overload the database.
 */
const REFRESH_DELAY_FACTOR = 10;

export function newQueryClient(onUnauthorized: (message: string) => void): QueryClient {
  function onError(error: Error): void {
    if (error instanceof ApiError && error.status === 401) onUnauthorized(error.message);
  }
  const queryCache = new QueryCache({ onError });
  timeQueries(queryCache);

  return new QueryClient({
    queryCache,
    mutationCache: new MutationCache({ onError }),
    defaultOptions: {
      // Ignore the browser's offline state: the gateway may be on this machine.
      queries: {
        networkMode: "always",
        retry: (count, error) => count < 1 && !isClientError(error),
      },
      mutations: { networkMode: "always" },
    },
  });
}

export function isClientError(error: Error | null): boolean {
  return error instanceof ApiError && error.status !== null && error.status < 500;
}

/** Whether asking again cannot help. A proxy's own 4xx, a 408 and a 429 all pass with time. */
function isFinal(error: Error | null): boolean {
  if (!(error instanceof ApiError) || !isClientError(error)) return false;
  return error.code !== "unexpected_answer" && error.status !== 408 && error.status !== 429;
}

/**
 * A query that keeps itself up to date while the tab is visible. `StaleNotice` tells the user
 * whenever it has not.
 */
export function usePolledQuery<Data>(
  queryKey: QueryKey,
  read: () => Promise<Data>,
  isPaused = false,
) {
  // As text, because the caller makes a new array at each render.
  const key = JSON.stringify(queryKey);
  useEffect(
    () => watchQuery({ queryKey: JSON.parse(key), isPaused, isFinal, since: Date.now() }),
    [key, isPaused],
  );

  return useQuery({
    queryKey,
    queryFn: () => read(),
    refetchInterval(query) {
      if (isPaused || isFinal(query.state.error)) return false;
      const delayMs = usualDurationMs(query) * REFRESH_DELAY_FACTOR;
      return Math.min(Math.max(REFRESH_MS, delayMs), MAX_REFRESH_MS);
    },
  });
}

/** A query for data that does not change, such as a payload. Actions do not refetch it. */
export function useStaticQuery<Data>(queryKey: QueryKey, read: () => Promise<Data>) {
  return useQuery({ queryKey, queryFn: read, staleTime: "static", gcTime: 0 });
}

/** A mutation that refetches the page's queries when it succeeds. */
export function useAction<Result, Input = void>(
  act: (input: Input) => Promise<Result>,
  onDone?: (result: Result) => void,
) {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: act,
    onSuccess(result) {
      onDone?.(result);
      void queries.invalidateQueries();
    },
  });
}

export function useStatus() {
  const { api } = useSession();
  return usePolledQuery(["status"], api.reports.status);
}
