import { Link, useLocation } from "wouter";
import type { Destination } from "../../src/client/index.ts";
import { useFilters } from "../app/location.ts";
import { useSession } from "../app/session.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { ChoiceFilter, TextFilter } from "../ui/filters.tsx";
import { formatCount } from "../ui/format.ts";
import { Page } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { type Columns, Table } from "../ui/table.tsx";
import { DestinationDialog } from "./destination-dialog.tsx";
import { HealthBadge, nameOf } from "./labels.tsx";

const STATUSES = ["active", "paused", "disabled"] as const;
const UNHEALTHY_STATES = ["failing", "degraded"] as const;
const SHOWN = {
  "": "Any status",
  troubled: "In trouble",
  failing: "Failing",
  degraded: "Degraded",
  active: "Active",
  paused: "Paused",
  disabled: "Disabled",
};

export function DestinationsPage() {
  const { api, canChange, isOperator } = useSession();
  const [, navigate] = useLocation();
  const [{ search, tenant, show }, change] = useFilters(["search", "tenant", "show"]);
  const query = {
    search,
    tenant,
    troubled: show === "troubled" || undefined,
    health: UNHEALTHY_STATES.find((state) => state === show),
    status: STATUSES.find((status) => status === show),
  };

  const columns: Columns<Destination> = [
    { title: "Destination", cell: (destination) => <Name destination={destination} /> },
    isOperator && { title: "Tenant", kind: "wide", cell: (destination) => destination.tenant },
    {
      title: "Event types",
      kind: "wide",
      cell: ({ eventTypes }) => <code className="clipped">{eventTypes.join(", ")}</code>,
    },
    { title: "Backlog", kind: "wide", cell: ({ health }) => formatCount(health.backlog) },
    { title: "Status", cell: (destination) => <HealthBadge destination={destination} /> },
  ];
  const create = canChange && (
    <DialogButton label="New destination" className="primary">
      {(close) => (
        <DestinationDialog
          onClose={close}
          onCreated={({ id }) => navigate(`/destinations/${id}`)}
        />
      )}
    </DialogButton>
  );

  return (
    <Page title="Destinations" actions={create}>
      <search className="filters">
        <TextFilter
          label="Search destinations"
          value={search}
          onChange={(text) => change({ search: text })}
        />
        {isOperator && (
          <TextFilter label="Tenant" value={tenant} onChange={(text) => change({ tenant: text })} />
        )}
        <ChoiceFilter
          label="Status"
          value={show}
          options={SHOWN}
          onChange={(text) => change({ show: text })}
        />
      </search>
      <div className="card">
        <Paged
          name={["destinations", query]}
          read={(page) => api.destinations.list({ ...query, ...page })}
          empty={
            <Empty
              title={search || tenant || show ? "No destination matches" : "No destinations yet"}
            >
              A destination is a URL that receives webhooks.
            </Empty>
          }
        >
          {(items) => <Table items={items} columns={columns} keyOf={({ id }) => id} />}
        </Paged>
      </div>
    </Page>
  );
}

function Name({ destination }: { destination: Destination }) {
  return (
    <>
      <Link to={`/destinations/${destination.id}`} className="clipped name">
        {nameOf(destination)}
      </Link>
      <small className="clipped muted">
        {destination.description ? destination.url : destination.id}
      </small>
    </>
  );
}
