import { useLocation } from "wouter";
import type { Tenant } from "../../src/client/index.ts";
import { useFilters } from "../app/location.ts";
import { useSession } from "../app/session.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { TextFilter } from "../ui/filters.tsx";
import { formatCount } from "../ui/format.ts";
import { Page } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { type Columns, Table } from "../ui/table.tsx";
import { pathOfTenant, TenantBadge, TenantName } from "./labels.tsx";
import { TenantDialog } from "./tenant-dialog.tsx";

const COLUMNS: Columns<Tenant> = [
  { title: "Tenant", cell: (tenant) => <TenantName tenant={tenant} /> },
  {
    title: "Destinations",
    kind: "wide number",
    cell: ({ usage }) => formatCount(usage.destinations),
  },
  { title: "Backlog", kind: "wide number", cell: ({ usage }) => formatCount(usage.backlog) },
  {
    title: "Dead letters",
    kind: "wide number",
    cell: ({ usage }) => formatCount(usage.deadLetters),
  },
  { title: "Health", cell: (tenant) => <TenantBadge tenant={tenant} /> },
];

export function TenantsPage() {
  const { api, managesAllTenants } = useSession();
  const [, navigate] = useLocation();
  const [{ search }, change] = useFilters(["search"]);
  const create = managesAllTenants && (
    <DialogButton label="New tenant" className="primary">
      {(close) => (
        <TenantDialog onClose={close} onCreated={({ name }) => navigate(pathOfTenant(name))} />
      )}
    </DialogButton>
  );

  return (
    <Page title="Tenants" lead="Your customers, with their usage and limits." actions={create}>
      <search className="filters">
        <TextFilter
          label="Search tenants"
          value={search}
          onChange={(text) => change({ search: text })}
        />
      </search>
      <div className="card">
        <Paged
          name={["tenants", search]}
          read={(page) => api.tenants.list({ search, ...page })}
          empty={
            <Empty title={search ? "No tenant matches" : "No tenants yet"}>
              A tenant appears with its first event or destination.
            </Empty>
          }
        >
          {(tenants) => <Table items={tenants} columns={COLUMNS} keyOf={({ name }) => name} />}
        </Paged>
      </div>
    </Page>
  );
}
