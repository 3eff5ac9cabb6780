import { useSyncExternalStore } from "react";
import { useSearchParams } from "wouter";

// The whole route, filters included, is kept in the URL fragment: `#/deliveries?status=dead`.
// wouter's own hash hook would put the filters in the real query string, where they would remain
// after navigating to another page.

function subscribe(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

function navigate(to: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", `#${to}`);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

function usePath(): [string, typeof navigate] {
  const path = useSyncExternalStore(subscribe, () => location.hash.slice(1).split("?")[0] || "/");
  return [path, navigate];
}

function useSearch(): string {
  return useSyncExternalStore(subscribe, () => /\?(.*)/.exec(location.hash)?.[1] ?? "");
}

export const hashRouting = {
  hook: usePath,
  searchHook: useSearch,
  hrefs: (to: string) => `#${to}`,
};

export type Filters<Name extends string> = Partial<Record<Name, string>>;

/** The named parameters of the route, and a way to change some of them. */
export function useFilters<Name extends string>(names: readonly Name[]) {
  const [parameters, setParameters] = useSearchParams();
  const filters: Filters<Name> = {};
  for (const name of names) {
    const value = parameters.get(name);
    if (value) filters[name] = value;
  }

  const change = (changes: Filters<Name>) =>
    setParameters(toParameters({ ...filters, ...changes }));
  return [filters, change] as const;
}

export function withFilters(path: string, filters: Filters<string>): string {
  return `${path}?${toParameters(filters)}`;
}

function toParameters(filters: Filters<string>): URLSearchParams {
  return new URLSearchParams(
    Object.entries(filters).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  );
}
