import { useState } from "react";
import { Link, useLocation } from "wouter";
import type { Tenant } from "../../src/client/index.ts";
import { useFilters, withFilters } from "../app/location.ts";
import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { type Closable, DialogButton, FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { formatCount, pluralize } from "../ui/format.ts";
import { formatJson } from "../ui/json-field.ts";
import { Card, DescriptionList, Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { ExactTime } from "../ui/time.tsx";
import { Verbatim } from "../ui/verbatim.tsx";
import { TenantBadge } from "./labels.tsx";
import { TenantDialog } from "./tenant-dialog.tsx";

export function TenantPage() {
  const { api } = useSession();
  const [{ name = "" }] = useFilters(["name"]);
  const query = usePolledQuery(["tenant named", name], () => api.tenants.get(name));
  const tenant = query.isError ? undefined : query.data;

  return (
    <Page
      title={tenant?.displayName || name}
      parent={{ to: "/tenants", title: "Tenants" }}
      badge={tenant && <TenantBadge tenant={tenant} />}
      actions={tenant?.status === "active" && <Actions tenant={tenant} />}
    >
      <Loaded query={query}>{(loaded) => <Details tenant={loaded} />}</Loaded>
    </Page>
  );
}

function Actions({ tenant }: { tenant: Tenant }) {
  const { isAdmin, managesAllTenants } = useSession();
  return (
    <>
      <Link to={withFilters("/audit-log", { tenant: tenant.name })} className="button">
        Audit log
      </Link>
      {isAdmin && (
        <DialogButton label="Edit">
          {(close) => <TenantDialog tenant={tenant} onClose={close} />}
        </DialogButton>
      )}
      {managesAllTenants && (
        <DialogButton label="Erase">
          {(close) => <EraseDialog tenant={tenant} onClose={close} />}
        </DialogButton>
      )}
    </>
  );
}

function Details({
  tenant: { name, alias, usage, limits, retention, metadata, createdAt },
}: {
  tenant: Tenant;
}) {
  const limit = (value: number | null) => (value === null ? "Default" : formatCount(value));
  const link = (path: string, filters: Record<string, string>, count: number) => (
    <Link to={withFilters(path, { tenant: name, ...filters })}>{formatCount(count)}</Link>
  );

  return (
    <>
      <Card title="Usage">
        <DescriptionList
          isStacked
          of={{
            Name: <code>{name}</code>,
            Alias: alias && <code>{alias}</code>,
            Destinations: link("/destinations", {}, usage.destinations),
            Backlog: link("/deliveries", { status: "pending" }, usage.backlog),
            "Dead letters": link("/dead-letters", {}, usage.deadLetters),
            Created: <ExactTime at={createdAt} />,
          }}
        />
      </Card>
      <Card title="Limits">
        <DescriptionList
          isStacked
          of={{
            "Events a second": limit(limits.eventsPerSecond),
            Destinations: limit(limits.destinations),
            "Requests at once": limit(limits.concurrency),
            Retention: retention ?? "Default",
          }}
        />
      </Card>
      {Object.keys(metadata).length > 0 && (
        <Card title="Metadata">
          <pre>
            <Verbatim text={formatJson(metadata)} />
          </pre>
        </Card>
      )}
    </>
  );
}

function EraseDialog({ tenant: { name, usage }, onClose }: Closable & { tenant: Tenant }) {
  const { api } = useSession();
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState("");

  return (
    <FormDialog
      title={`Erase ${name}?`}
      verb="Erase"
      isDangerous
      isReady={typed.trim() === name.trim()}
      submit={() => api.tenants.delete(name)}
      onDone={() => navigate("/tenants", { replace: true })}
      onClose={onClose}
    >
      <p>
        Its keys, portal links and sources stop working at once. Its history is erased, with{" "}
        {pluralize(usage.destinations, "destination")},{" "}
        {pluralize(usage.backlog, "pending delivery", "pending deliveries")} and{" "}
        {pluralize(usage.deadLetters, "dead letter")}. This cannot be undone.
      </p>
      <TextField label="Type its name to confirm" value={typed} onChange={setTyped} />
    </FormDialog>
  );
}
