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

/** A slow query rests this many times as long as it ran, so an open tab cannot load the database. */
const REST_FACTOR = 20;

export function newQueryClient(onUnauthorized: (message: string) => void): QueryClient {
  function onError(error: Error): void {
    if (error instanceof ApiError && error.status === 401) onUnauthorized(error.message);
  }
  return new QueryClient({
    queryCache: new QueryCache({ onError }),
    mutationCache: new MutationCache({ onError }),
    defaultOptions: {
      // The gateway may be on this machine, so being offline says nothing about it.
      queries: { networkMode: "always", retry: (count, error) => count < 1 && !isRefusal(error) },
      mutations: { networkMode: "always" },
    },
  });
}

export function isRefusal(error: Error | null): boolean {
  return error instanceof ApiError && error.status !== null && error.status < 500;
}

/** A query that keeps itself up to date while the tab is visible. */
export function useLive<Data>(queryKey: QueryKey, read: () => Promise<Data>, isHeld = false) {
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
      !isHeld && !isRefusal(state.error) && Math.max(REFRESH_MS, tookMs.current * REST_FACTOR),
  });
}

/** For what does not change under the reader, such as a payload. No action reads it again. */
export function useOnce<Data>(queryKey: QueryKey, read: () => Promise<Data>) {
  return useQuery({ queryKey, queryFn: read, staleTime: "static", gcTime: 0 });
}

/** A change, after which everything on the page is read again. */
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
  return useLive(["status"], api.reports.status);
}
