import { Link } from "wouter";
import type { ApiKey } from "../../src/client/index.ts";
import { useFilters, withFilters } from "../app/location.ts";
import { useSession } from "../app/session.ts";
import { DialogButton, FormDialog } from "../ui/dialog.tsx";
import { TextFilter } from "../ui/filters.tsx";
import { Badge, Page } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { type Columns, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { NewKeyDialog } from "./new-key-dialog.tsx";

const COLUMNS: Columns<ApiKey> = [
  { title: "Key", cell: (key) => <Name apiKey={key} /> },
  { title: "Scope", cell: ({ scope }) => scope },
  {
    title: "Tenant",
    kind: "wide",
    cell: ({ tenant }) =>
      tenant ? <div className="bounded">{tenant}</div> : <span className="muted">All</span>,
  },
  { title: "Last used", kind: "wide", cell: ({ lastUsedAt }) => <TimeOrNever at={lastUsedAt} /> },
  { title: "Expires", kind: "wide", cell: ({ expiresAt }) => <TimeOrNever at={expiresAt} /> },
  { title: "Actions", kind: "actions", cell: (key) => <Revoke apiKey={key} /> },
];

export function KeysPage() {
  const { api } = useSession();
  const [{ tenant }, change] = useFilters(["tenant"]);

  return (
    <Page
      title="Keys"
      lead="What programs and people use to call the API."
      actions={
        <DialogButton label="New key" className="primary">
          {(close) => <NewKeyDialog onClose={close} />}
        </DialogButton>
      }
    >
      <search className="filters">
        <TextFilter label="Tenant" value={tenant} onChange={(text) => change({ tenant: text })} />
      </search>
      <div className="card">
        <Paged
          name={["keys", tenant]}
          read={(page) => api.keys.list({ tenant, ...page })}
          empty={<Empty title={tenant ? "No key matches" : "No stored keys"} />}
        >
          {(keys) => <Table items={keys} columns={COLUMNS} keyOf={({ id }) => id} />}
        </Paged>
      </div>
    </Page>
  );
}

function Name({ apiKey: { id, name, hint } }: { apiKey: ApiKey }) {
  return (
    <>
      <Link to={withFilters("/audit-log", { actorId: id })} className="clipped name">
        {name ?? id}
      </Link>
      <small className="clipped muted">Ends in {hint}</small>
    </>
  );
}

function TimeOrNever({ at }: { at: string | null }) {
  return at ? <Time at={at} /> : <span className="muted">Never</span>;
}

function Revoke({ apiKey: { id, name, hint, revokedAt, expiresAt } }: { apiKey: ApiKey }) {
  const { api } = useSession();
  if (revokedAt) return <Badge tone="plain">Revoked</Badge>;
  if (expiresAt && Date.parse(expiresAt) <= Date.now()) return <Badge tone="plain">Expired</Badge>;

  return (
    <DialogButton label="Revoke">
      {(close) => (
        <FormDialog
          title={`Revoke ${name ?? id}?`}
          verb="Revoke"
          isDangerous
          submit={() => api.keys.revoke(id)}
          onClose={close}
        >
          <p>
            Whatever uses the key that ends in {hint} stops working at once. This cannot be undone.
          </p>
        </FormDialog>
      )}
    </DialogButton>
  );
}
