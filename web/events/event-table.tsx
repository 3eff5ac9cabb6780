import { Link } from "wouter";
import type { ListedEvent } from "../../src/model/event.ts";
import { formatSize } from "../../src/model/size.ts";
import { useSession } from "../app/session.ts";
import { formatCount } from "../ui/format.ts";
import { Badge } from "../ui/page.tsx";
import { type Columns, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { Verbatim } from "../ui/verbatim.tsx";
import "./events.css";

const OUTCOMES = [
  { status: "dead", label: "Dead", tone: "bad" },
  { status: "pending", label: "Pending", tone: "warn" },
  { status: "succeeded", label: "Delivered", tone: "good" },
  { status: "cancelled", label: "Cancelled", tone: "plain" },
] as const;

const KEYS = [
  { field: "id", label: "Id" },
  { field: "idempotencyKey", label: "Idempotency key" },
  { field: "orderingKey", label: "Ordering key" },
] as const;

/** Events with their previews and outcomes. `searched` is marked wherever it is the match. */
export function EventTable({ events, searched }: { events: ListedEvent[]; searched?: string }) {
  const { isOperator } = useSession();
  const columns: Columns<ListedEvent> = [
    { title: "Event", cell: (event) => <Summary event={event} searched={searched} /> },
    { title: "Deliveries", cell: (event) => <Outcomes event={event} /> },
    isOperator && { title: "Tenant", kind: "wide", cell: ({ tenant }) => tenant },
    isOperator && { title: "Source", kind: "wide", cell: ({ source }) => <code>{source}</code> },
    { title: "Size", kind: "wide number", cell: ({ size }) => formatSize(size) },
    { title: "When", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
  ];

  return (
    <div className="event-list">
      <Table items={events} columns={columns} keyOf={({ id }) => id} />
    </div>
  );
}

function Summary({ event, searched }: { event: ListedEvent; searched?: string }) {
  const key = KEYS.find(({ field }) => event[field] === searched);
  return (
    <>
      <Link to={`/events/${event.id}`} className="clipped name">
        {event.type}
      </Link>
      {key && searched && <Preview label={key.label} text={searched} searched={searched} />}
      {event.preview && <Preview text={event.preview} searched={searched} />}
    </>
  );
}

function Preview(props: { label?: string; text: string; searched?: string }) {
  const { label, text, searched = "" } = props;
  const start = searched ? text.indexOf(searched) : -1;
  return (
    <code className="event-preview">
      {label && `${label}: `}
      <Verbatim text={start === -1 ? text : text.slice(0, start)} />
      {start !== -1 && (
        <>
          <mark>
            <Verbatim text={searched} />
          </mark>
          <Verbatim text={text.slice(start + searched.length)} />
        </>
      )}
    </code>
  );
}

function Outcomes({ event: { unrouted, outcomes, deliveries } }: { event: ListedEvent }) {
  if (unrouted) return <Badge tone="warn">Unrouted</Badge>;
  if (!outcomes) return deliveries;

  return (
    <div className="outcomes">
      {OUTCOMES.filter(({ status }) => outcomes[status] > 0).map(({ status, label, tone }) => (
        <Badge key={status} tone={tone}>
          {deliveries > 1 ? `${formatCount(outcomes[status])} ${label.toLowerCase()}` : label}
        </Badge>
      ))}
    </div>
  );
}
