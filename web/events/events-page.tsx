import { useState } from "react";
import { Link } from "wouter";
import { useFilters } from "../app/location.ts";
import { useSession } from "../app/session.ts";
import { useOpenedAt } from "../app/use-place.ts";
import { ChoiceFilter, TextFilter, TimeFilter } from "../ui/filters.tsx";
import { Page } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { EventTable } from "./event-table.tsx";
import { SearchBox } from "./search-box.tsx";
import { SearchResults } from "./search-results.tsx";

const NAMES = ["q", "type", "tenant", "source", "unrouted", "since", "until"] as const;
const ROUTINGS = { "": "All events", true: "Unrouted only" };

export function EventsPage() {
  const { api, isOperator } = useSession();
  const [filters, change] = useFilters(NAMES);
  const [startedAt, searchAgain] = useOpenedAt();
  const { q: text, unrouted, ...rest } = filters;
  const filter = { ...rest, unrouted: unrouted === "true" || undefined };

  const [wantsMore, setWantsMore] = useState(false);
  const showsMore = wantsMore || Boolean(filters.tenant || filters.source || unrouted);

  const bind = (name: (typeof NAMES)[number]) => ({
    value: filters[name],
    onChange: (value: string) => change({ [name]: value }),
  });
  const search = (typed: string) => (typed === (text ?? "") ? searchAgain() : change({ q: typed }));

  return (
    <Page title="Events" lead="Find an event, and see whether it was delivered.">
      <search className="stack">
        <SearchBox value={text} onSearch={search} />
        <div className="filters">
          <TextFilter label="Event type" {...bind("type")} />
          <TimeFilter label="From" {...bind("since")} />
          <TimeFilter label="To" isEnd {...bind("until")} />
          {isOperator && !showsMore && (
            <button type="button" className="quiet" onClick={() => setWantsMore(true)}>
              More filters
            </button>
          )}
          {isOperator && showsMore && (
            <>
              <TextFilter label="Tenant" {...bind("tenant")} />
              <TextFilter label="Source id" {...bind("source")} />
              <ChoiceFilter label="Routing" options={ROUTINGS} {...bind("unrouted")} />
            </>
          )}
          {Object.keys(filters).length > 0 && <Link to="/events">Clear</Link>}
        </div>
      </search>
      <div className="card">
        {text ? (
          <SearchResults
            key={JSON.stringify([filters, startedAt])}
            text={text}
            filter={filter}
            startedAt={startedAt}
          />
        ) : (
          <Paged
            name={["events", filter]}
            read={(page) => api.events.list({ ...filter, ...page, preview: true })}
            empty={<Empty title="No events to show" />}
          >
            {(events) => <EventTable events={events} />}
          </Paged>
        )}
      </div>
    </Page>
  );
}
