import type { PortalLink } from "../../src/model/portal-link.ts";
import { useSession } from "../app/session.ts";
import { DialogButton, FormDialog } from "../ui/dialog.tsx";
import { Page } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { type Columns, Table } from "../ui/table.tsx";
import { ExactTime, Time } from "../ui/time.tsx";
import { NewLinkDialog } from "./new-link-dialog.tsx";

const COLUMNS: Columns<PortalLink> = [
  { title: "Tenant", cell: ({ tenant }) => <span className="clipped name">{tenant}</span> },
  { title: "Id", kind: "wide", cell: ({ id }) => <code className="muted">{id}</code> },
  { title: "Created", kind: "wide", cell: ({ createdAt }) => <Time at={createdAt} /> },
  { title: "Expires", cell: ({ expiresAt }) => <Time at={expiresAt} /> },
  { title: "Actions", kind: "actions", cell: (link) => <Revoke link={link} /> },
];

export function PortalLinksPage() {
  const { api } = useSession();

  return (
    <Page
      title="Portal links"
      lead="A link lets one tenant see, manage and replay its own webhooks."
      actions={
        <DialogButton label="New portal link" className="primary">
          {(close) => <NewLinkDialog onClose={close} />}
        </DialogButton>
      }
    >
      <div className="card">
        <Paged
          name={["portal links"]}
          read={api.portalLinks.list}
          empty={<Empty title="No portal links" />}
        >
          {(links) => <Table items={links} columns={COLUMNS} keyOf={({ id }) => id} />}
        </Paged>
      </div>
    </Page>
  );
}

function Revoke({ link: { id, tenant, createdAt } }: { link: PortalLink }) {
  const { api } = useSession();
  return (
    <DialogButton label="Revoke">
      {(close) => (
        <FormDialog
          title={`Revoke a link of ${tenant}?`}
          verb="Revoke"
          isDangerous
          submit={() => api.portalLinks.revoke(id)}
          onClose={close}
        >
          <p>
            It was created <ExactTime at={createdAt} />. Anyone who is using it is signed out at
            once.
          </p>
        </FormDialog>
      )}
    </DialogButton>
  );
}
