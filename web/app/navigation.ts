import { useSyncExternalStore } from "react";
import { confirmLeaving } from "./unsaved-edits.ts";

// The whole route, filters included, is kept in the URL fragment: `#/deliveries?status=dead`.
// wouter's own hash hook would put the filters in the real query string, where they would remain
// after navigating to another page.

/** Where the user was on a page, to be restored when they come back to it. */
export interface Place {
  /** When the user first arrived, in ISO 8601. A return keeps it, so it can key what was found. */
  openedAt: string;
  scrollY: number;
  /** The `href` of the link that had the keyboard's focus. */
  focusedLink?: string;
  /** The cursors of the pages turned, by list. */
  cursors: Map<string, string[]>;
}

/** The page being shown. The address is ahead of it while the user is asked about unsaved edits. */
export interface Visit {
  route: string;
  /** Its position in the browser's history. */
  index: number;
  place: Place;
}

/** As the `state` of a link, makes it restore the place as the browser's Back button does. */
export const RETURN = "return";

const listeners = new Set<() => void>();
/** By route, with the most recently left last. */
const places = new Map<string, Place>();
let visit: Visit = { route: routeInAddress(), index: history.state?.index ?? 0, place: newPlace() };

export function watchAddress(): void {
  history.scrollRestoration = "manual";
  history.replaceState({ index: visit.index }, "");

  addEventListener("popstate", () => {
    if (location.hash.startsWith("#token=")) return;

    // An entry has no state when the address was typed, as opposed to reached by Back or Forward.
    const isReturn = history.state !== null;
    if (!isReturn) history.replaceState({ index: visit.index + 1 }, "");
    if (history.state.index === visit.index) return;

    leaveFor(routeInAddress(), () => showAddress(isReturn), restoreAddress);
  });
}

export function navigate(to: string, options: { replace?: boolean; state?: unknown } = {}): void {
  leaveFor(to, () => {
    if (options.replace || to === visit.route) {
      history.replaceState({ index: visit.index }, "", `#${to}`);
    } else {
      history.pushState({ index: visit.index + 1 }, "", `#${to}`);
    }
    showAddress(options.state === RETURN);
  });
}

/** Shows the overview and forgets all places, for a caller who has just signed in. */
export function startAtOverview(): void {
  history.replaceState({ index: visit.index + 1 }, "", "#/");
  showAddress(false);
  places.clear();
}

/** Of the routes with one of these paths, the one that was left last. */
export function lastRouteTo(paths: string[]): string | undefined {
  return [...places.keys()].findLast((route) => paths.includes(pathOf(route)));
}

export function useVisit(): Visit {
  return useSyncExternalStore(subscribe, () => visit);
}

export function pathOf(route: string): string {
  return route.split("?")[0] || "/";
}

function leaveFor(route: string, leave: () => void, stay?: () => void): void {
  if (pathOf(route) === pathOf(visit.route)) leave();
  else confirmLeaving(leave, stay);
}

function showAddress(isReturn: boolean): void {
  const focusedLink = document.querySelector("main a:focus-visible")?.getAttribute("href");
  places.delete(visit.route);
  places.set(visit.route, { ...visit.place, scrollY, focusedLink: focusedLink ?? undefined });

  const route = routeInAddress();
  const place = ((isReturn || route === visit.route) && places.get(route)) || newPlace();
  visit = { route, index: history.state.index, place };
  for (const listener of listeners) listener();
}

function restoreAddress(): void {
  const steps = visit.index - history.state.index;
  if (steps !== 0) history.go(steps);
}

function routeInAddress(): string {
  return location.hash.slice(1).replace(/\?$/, "") || "/";
}

function newPlace(): Place {
  return { openedAt: new Date().toISOString(), scrollY: 0, cursors: new Map() };
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
