import { Link } from "wouter";
import type { EventFilter } from "../../src/model/event.ts";
import { errorText } from "../ui/error-text.ts";
import { pluralize } from "../ui/format.ts";
import { Empty, ErrorNotice, Loading } from "../ui/states.tsx";
import { ExactTime, Time } from "../ui/time.tsx";
import { EventTable } from "./event-table.tsx";
import { useEventSearch } from "./use-event-search.ts";

interface Props {
  text: string;
  filter: EventFilter;
  startedAt: string;
}

export function SearchResults({ text, filter, startedAt }: Props) {
  const { query, events, searchedUntil, isRunning, stop, resume } = useEventSearch(
    text,
    filter,
    startedAt,
  );
  const hasFilters = Object.values(filter).some(Boolean);

  if (query.isPending) return <Loading />;
  return (
    <div>
      <ErrorNotice message={errorText(query.error)} />
      {/^dlv_\w+$/.test(text) && (
        <p className="notice plain">
          That is the id of a delivery. <Link to={`/deliveries/${text}`}>Open it</Link>
        </p>
      )}
      {events.length > 0 && <EventTable events={events} searched={text} />}
      {events.length === 0 && query.data && !searchedUntil && (
        <Empty title={hasFilters ? "No event matches, with these filters" : "No event matches"}>
          Capital letters matter, and an id or a key must be whole. Old events may have expired.
        </Empty>
      )}
      {(events.length > 0 || searchedUntil) && (
        <footer className="pager row apart">
          <p className="muted">
            <span role="status">
              {isRunning ? "Searching… " : ""}
              {pluralize(events.length, "event")} found{searchedUntil ? " so far. " : ". "}
            </span>
            {searchedUntil && (
              <>
                Payloads were searched back to <ExactTime at={searchedUntil} />.{" "}
              </>
            )}
            {!isRunning && events.length > 0 && (
              <>
                Searched <Time at={startedAt} />; search again to refresh.
              </>
            )}
          </p>
          {searchedUntil && (
            <button type="button" onClick={isRunning ? stop : resume}>
              {isRunning ? "Stop" : "Search further back"}
            </button>
          )}
        </footer>
      )}
    </div>
  );
}
