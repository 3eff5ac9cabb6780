import {
  MutationCache,
  QueryCache,
  QueryClient,
  type QueryKey,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { useRef } from "react";
import { ApiError } from "../../src/client/index.ts";
import { useSession } from "./session.ts";

const REFRESH_MS = 2000;

/**
 * A slow query waits this many times its own duration before it runs again, so that an open tab
 * cannot overload the database.
 */
const REFRESH_DELAY_FACTOR = 20;

export function newQueryClient(onUnauthorized: (message: string) => void): QueryClient {
  function onError(error: Error): void {
    if (error instanceof ApiError && error.status === 401) onUnauthorized(error.message);
  }
  return new QueryClient({
    queryCache: new QueryCache({ onError }),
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

/** A query that keeps itself up to date while the tab is visible. */
export function usePolledQuery<Data>(
  queryKey: QueryKey,
  read: () => Promise<Data>,
  isPaused = false,
) {
  const tookMs = useRef(0);

  return useQuery({
    queryKey,
    async queryFn() {
      const startedAt = performance.now();
      const data = await read();
      tookMs.current = performance.now() - startedAt;
      return data;
    },
    refetchInterval: ({ state }) =>
      !isPaused &&
      !isClientError(state.error) &&
      Math.max(REFRESH_MS, tookMs.current * REFRESH_DELAY_FACTOR),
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
