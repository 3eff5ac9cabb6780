import { Link } from "wouter";
import type { Event } from "../../src/client/index.ts";
import { formatSize } from "../../src/model/size.ts";
import { useFilters } from "../app/location.ts";
import { useSession } from "../app/session.ts";
import { ChoiceFilter, TextFilter } from "../ui/filters.tsx";
import { Badge, Page } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { type Columns, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";

const NAMES = ["type", "tenant", "source", "unrouted"] as const;
const ROUTINGS = { "": "All events", true: "Unrouted only" };

export function EventsPage() {
  const { api, isOperator } = useSession();
  const [filters, change] = useFilters(NAMES);
  const query = { ...filters, unrouted: filters.unrouted === "true" || undefined };
  const bind = (name: (typeof NAMES)[number]) => ({
    value: filters[name],
    onChange: (value: string) => change({ [name]: value }),
  });

  const columns: Columns<Event> = [
    {
      title: "Event",
      cell: ({ id, type }) => (
        <Link to={`/events/${id}`} className="clipped name">
          {type}
        </Link>
      ),
    },
    {
      title: "Deliveries",
      cell: ({ unrouted, deliveries }) =>
        unrouted ? <Badge tone="warn">Unrouted</Badge> : deliveries,
    },
    isOperator && { title: "Tenant", kind: "wide", cell: ({ tenant }) => tenant },
    isOperator && { title: "Source", kind: "wide", cell: ({ source }) => <code>{source}</code> },
    { title: "Size", kind: "wide number", cell: ({ size }) => formatSize(size) },
    { title: "When", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
  ];

  return (
    <Page title="Events" lead="An event that matched no destination is kept as unrouted.">
      <search className="filters">
        <TextFilter label="Event type" {...bind("type")} />
        {isOperator && (
          <>
            <TextFilter label="Tenant" {...bind("tenant")} />
            <TextFilter label="Source id" {...bind("source")} />
            <ChoiceFilter label="Routing" options={ROUTINGS} {...bind("unrouted")} />
          </>
        )}
      </search>
      <div className="card">
        <Paged
          name={["events", query]}
          read={(page) => api.events.list({ ...query, ...page })}
          empty={<Empty title="No events to show" />}
        >
          {(items) => <Table items={items} columns={columns} keyOf={({ id }) => id} />}
        </Paged>
      </div>
    </Page>
  );
}
