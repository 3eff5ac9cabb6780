import { type ReactNode, useState } from "react";
import type { Page } from "../../src/client/index.ts";
import { usePolledQuery } from "../app/queries.ts";
import { useCursors } from "../app/use-place.ts";
import { Loaded } from "./states.tsx";

interface Props<Item> {
  /** Identifies the list and its filters. A new key returns the list to its first page. */
  name: unknown[];
  read: (page: { limit: number; cursor?: string }) => Promise<Page<Item>>;
  limit?: number;
  empty: ReactNode;
  /** Pauses refreshing, so that new items do not push the others down. */
  isPaused?: boolean;
  /** For a list that is in the order of names, and not newest first. */
  isAlphabetical?: boolean;
  children: (items: Item[]) => ReactNode;
}

/** A self-refreshing list that fetches one page at a time, so a long list costs no more. */
export function Paged<Item>(props: Props<Item>) {
  return <Pages key={JSON.stringify(props.name)} {...props} />;
}

function Pages<Item>(props: Props<Item>) {
  const { name, read, limit = 25, empty, isPaused, isAlphabetical, children } = props;
  const [cursors, setCursors] = useCursors(name);
  const [isInteracting, setInteracting] = useState(false);
  const cursor = cursors.at(-1);
  const page = usePolledQuery(
    [...name, limit, cursor],
    () => read({ limit, cursor }),
    isPaused || isInteracting,
  );
  const next = page.data?.nextCursor;

  // A list with more pages stops refreshing while hovered or focused, so that a row can be picked.
  const startInteracting = () => setInteracting(Boolean(next));
  const stopInteracting = () => setInteracting(false);

  return (
    <>
      <div
        onPointerMove={startInteracting}
        onPointerLeave={stopInteracting}
        onFocusCapture={startInteracting}
        onBlurCapture={stopInteracting}
      >
        <Loaded query={page}>{({ data }) => (data.length > 0 ? children(data) : empty)}</Loaded>
      </div>
      {(cursor || next) && (
        <footer className="pager row end">
          <button
            type="button"
            aria-disabled={!cursor}
            onClick={() => setCursors(cursors.slice(0, -1))}
          >
            {isAlphabetical ? "Previous" : "Newer"}
          </button>
          <button
            type="button"
            // Not `disabled`, which would drop the keyboard's focus while the next page loads.
            aria-disabled={!next}
            onClick={() => next && setCursors([...cursors, next])}
          >
            {isAlphabetical ? "Next" : "Older"}
          </button>
        </footer>
      )}
    </>
  );
}
