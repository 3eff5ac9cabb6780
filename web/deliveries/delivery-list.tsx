import { Link } from "wouter";
import type { Delivery } from "../../src/client/index.ts";
import type { DeliveryFilter } from "../../src/model/delivery.ts";
import { useSession } from "../app/session.ts";
import { DestinationLink } from "../destinations/labels.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { type Column, type Columns, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { StatusBadge } from "./status.tsx";

export const EVENT: Column<Delivery> = {
  title: "Event",
  cell: ({ id, eventType }) => (
    <Link to={`/deliveries/${id}`} className="clipped name">
      {eventType}
    </Link>
  ),
};

export const DESTINATION: Column<Delivery> = {
  title: "Destination",
  kind: "wide",
  cell: ({ destinationId }) => <DestinationLink id={destinationId} />,
};

export const WHEN: Column<Delivery> = {
  title: "When",
  kind: "number",
  cell: ({ finishedAt, createdAt }) => <Time at={finishedAt ?? createdAt} />,
};

export function DeliveryList({ filter, limit }: { filter: DeliveryFilter; limit?: number }) {
  const { api } = useSession();
  const isOfOneDestination = filter.destinationId !== undefined;
  const columns: Columns<Delivery> = [
    EVENT,
    { title: "Status", cell: (delivery) => <StatusBadge delivery={delivery} /> },
    !isOfOneDestination && DESTINATION,
    !isOfOneDestination && {
      title: "Event id",
      kind: "wide",
      cell: ({ eventId }) => <code className="clipped muted">{eventId}</code>,
    },
    { title: "Answer", kind: "wide number", cell: ({ lastStatusCode }) => lastStatusCode ?? "–" },
    { title: "Attempts", kind: "wide number", cell: ({ attemptCount }) => attemptCount },
    WHEN,
  ];

  return (
    <Paged
      name={["deliveries", filter]}
      read={(page) => api.deliveries.list({ ...filter, ...page })}
      limit={limit}
      empty={<Empty title="No deliveries to show" />}
    >
      {(items) => <Table items={items} columns={columns} keyOf={({ id }) => id} />}
    </Paged>
  );
}
