import { type RefObject, useEffect, useRef, useState } from "react";
import { type Place, pathOf, useVisit } from "./navigation.ts";

const USER_INPUT = ["wheel", "pointerdown", "keydown"];

/**
 * After navigating, moves the scroll position and the keyboard's focus as a page load would: to the
 * top of a new page, and to where they were on a page that the user returns to.
 */
export function useRestoredPlace(main: RefObject<HTMLElement | null>): void {
  const { route, place } = useVisit();
  const previousPath = useRef<string>(null);

  useEffect(() => {
    const isNewPath = previousPath.current !== pathOf(route);
    previousPath.current = pathOf(route);
    if (isNewPath) main.current?.focus({ preventScroll: true });

    // A change of filter leaves the page where it is.
    const isMoved = isNewPath || place.scrollY > 0;
    return main.current && isMoved ? restore(place, main.current) : undefined;
  }, [main, route, place]);
}

/** Tries again as the page loads, until it succeeds or the user acts. Returns a way to stop. */
function restore({ scrollY: top, focusedLink }: Place, main: HTMLElement): () => void {
  const observer = new ResizeObserver(attempt);

  function attempt(): void {
    scrollTo(0, top);
    const link =
      focusedLink && main.querySelector<HTMLElement>(`a[href="${CSS.escape(focusedLink)}"]`);
    if (link) link.focus({ preventScroll: true });
    if (scrollY >= top - 1 && link !== null) stop();
  }

  function stop(): void {
    observer.disconnect();
    for (const type of USER_INPUT) removeEventListener(type, stop);
  }

  observer.observe(main.firstElementChild ?? main);
  observer.observe(main);
  for (const type of USER_INPUT) addEventListener(type, stop, { passive: true });
  attempt();
  return stop;
}

/** When the page was opened, which a return to it does not change, and a way to make that now. */
export function useOpenedAt() {
  const { place } = useVisit();
  const [, rerender] = useState<string>();

  function renew(): void {
    place.openedAt = new Date().toISOString();
    rerender(place.openedAt);
  }
  return [place.openedAt, renew] as const;
}

/** The cursors of the pages turned in a list. They are still there when the user comes back. */
export function useCursors(list: unknown[]) {
  const { place } = useVisit();
  const key = JSON.stringify(list);
  const [cursors, setCursors] = useState(place.cursors.get(key) ?? []);

  useEffect(() => void place.cursors.set(key, cursors), [place, key, cursors]);
  return [cursors, setCursors] as const;
}
