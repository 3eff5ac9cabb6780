import { loadExpressions } from "../../expressions/load.ts";
import type { ExpressionInput } from "../../model/expression.ts";
import type { Route } from "./routing.ts";

/** A route whose filter let an event through, or failed on it. */
export interface FilteredRoute extends Route {
  /** Why its filter failed. The delivery is then a dead letter from the start. */
  filterFailure?: string;
}

export function hasFilter({ filter }: Route): boolean {
  return filter !== null;
}

/** Leaves out the routes whose filter is false of the event. They share one parse of its payload. */
export async function applyFilters(
  event: ExpressionInput,
  routes: Route[],
): Promise<FilteredRoute[]> {
  const { applyFilter, EventVariables } = await loadExpressions();
  const variables = new EventVariables(event);

  const kept: FilteredRoute[] = [];
  for (const route of routes) {
    const result = route.filter === null ? null : await applyFilter(route.filter, variables);
    if (result?.kind === "failed") kept.push({ ...route, filterFailure: result.cause });
    else if (result?.kind !== "skip") kept.push(route);
  }
  return kept;
}
