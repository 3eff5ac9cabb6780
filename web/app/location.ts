import { useSearchParams } from "wouter";
import { navigate, pathOf, useVisit } from "./navigation.ts";

function usePath(): [string, typeof navigate] {
  return [pathOf(useVisit().route), navigate];
}

function useSearch(): string {
  return /\?(.*)/.exec(useVisit().route)?.[1] ?? "";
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
