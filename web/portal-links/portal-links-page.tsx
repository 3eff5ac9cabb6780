import { useState } from "react";
import type { PortalLink } from "../../src/model/portal-link.ts";
import { useSession } from "../app/session.ts";
import { Copyable } from "../ui/copyable.tsx";
import { type Closable, Dialog, DialogButton, FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { Page } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { type Columns, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { useDraft } from "../ui/use-draft.ts";

const COLUMNS: Columns<PortalLink> = [
  { title: "Tenant", cell: ({ tenant }) => <span className="clipped name">{tenant}</span> },
  { title: "Id", kind: "wide", cell: ({ id }) => <code className="muted">{id}</code> },
  { title: "Created", kind: "wide", cell: ({ createdAt }) => <Time at={createdAt} /> },
  { title: "Expires", cell: ({ expiresAt }) => <Time at={expiresAt} /> },
  { title: "Actions", kind: "actions", cell: ({ id }) => <Revoke id={id} /> },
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

function NewLinkDialog({ onClose }: Closable) {
  const { api } = useSession();
  const [draft, bind] = useDraft({ tenant: "", expiresIn: "1h" });
  const [url, setUrl] = useState<string>();

  if (url) {
    return (
      <Dialog title="Portal link created" onClose={onClose}>
        <p>It is shown only this once. Whoever has it can act for {draft.tenant}.</p>
        <Copyable text={url} />
        <footer className="row end">
          <button type="button" onClick={onClose}>
            Close
          </button>
        </footer>
      </Dialog>
    );
  }
  return (
    <FormDialog
      title="New portal link"
      verb="Create"
      submit={() => api.portalLinks.create(draft)}
      onDone={(link) => setUrl(link.url)}
      onClose={onClose}
    >
      <TextField label="Tenant" required {...bind("tenant")} />
      <TextField
        label="Expires in"
        required
        hint="Such as 30m, 12h or 7d."
        {...bind("expiresIn")}
      />
    </FormDialog>
  );
}

function Revoke({ id }: { id: string }) {
  const { api } = useSession();
  return (
    <DialogButton label="Revoke">
      {(close) => (
        <FormDialog
          title="Revoke this link?"
          verb="Revoke"
          isDangerous
          submit={() => api.portalLinks.revoke(id)}
          onClose={close}
        >
          <p>Anyone who is using it is signed out at once.</p>
        </FormDialog>
      )}
    </DialogButton>
  );
}
