import { Link } from "wouter";
import type { Source } from "../../src/client/index.ts";
import { withFilters } from "../app/location.ts";
import { useSession } from "../app/session.ts";
import { Copyable } from "../ui/copyable.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { pluralize } from "../ui/format.ts";
import { Badge, DescriptionList, Page } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { PROVIDERS } from "./providers.ts";
import { SourceDestinations } from "./source-destinations.tsx";
import {
  DeleteSourceDialog,
  EditSourceDialog,
  NewSourceDialog,
  RotateSourceDialog,
} from "./source-dialogs.tsx";
import { SourceBadge, SourceTrouble } from "./source-health.tsx";

export function SourcesPage() {
  const { api, isAdmin } = useSession();
  const actions = (
    <>
      <Link to="/events?unrouted=true" className="button">
        Unrouted events
      </Link>
      {isAdmin && (
        <DialogButton label="New source" className="primary">
          {(close) => <NewSourceDialog onClose={close} />}
        </DialogButton>
      )}
    </>
  );

  return (
    <Page title="Sources" lead="URLs at which providers hand you their webhooks." actions={actions}>
      <div className="card">
        <Paged
          name={["sources"]}
          read={api.sources.list}
          empty={
            <Empty title="No sources yet">Add one to receive from GitHub, Stripe and others.</Empty>
          }
        >
          {(sources) => (
            <ul className="items">
              {sources.map((source) => (
                <SourceItem key={source.id} source={source} />
              ))}
            </ul>
          )}
        </Paged>
      </div>
    </Page>
  );
}

function SourceItem({ source }: { source: Source }) {
  const { isAdmin } = useSession();
  const { id, name, provider, tenant, url, refusals, health } = source;

  return (
    <li className="stack">
      <div className="row apart">
        <div className="row">
          <h2>{name}</h2>
          <Badge tone="plain">{PROVIDERS[provider].title}</Badge>
          <SourceBadge source={source} />
        </div>
        <div className="row">
          <Link to={withFilters("/events", { source: id })} className="button">
            Events
          </Link>
          {isAdmin && (
            <DialogButton label="Edit">
              {(close) => <EditSourceDialog source={source} onClose={close} />}
            </DialogButton>
          )}
          {isAdmin && provider !== "none" && (
            <DialogButton label="Change secret">
              {(close) => <RotateSourceDialog source={source} onClose={close} />}
            </DialogButton>
          )}
          {isAdmin && (
            <DialogButton label="Delete">
              {(close) => <DeleteSourceDialog source={source} onClose={close} />}
            </DialogButton>
          )}
        </div>
      </div>
      <Copyable text={url} />
      <SourceDestinations source={source} />
      <DescriptionList
        of={{
          Id: <code>{id}</code>,
          Tenant: tenant,
          "Id field": source.idPath && <code>{source.idPath}</code>,
          "Type field": source.typePath && <code>{source.typePath}</code>,
          Limit: source.limits.perSecond && `${source.limits.perSecond} a second`,
          Refusals: refusals.count === 0 && "None",
        }}
      />
      {health.state === "refusing" && (
        <div className="notice bad">
          <p>
            <SourceTrouble source={source} /> {pluralize(refusals.count, "request")} refused in all.
          </p>
        </div>
      )}
      {health.state !== "refusing" && refusals.lastAt && (
        <div className="notice warn">
          <p>
            {pluralize(refusals.count, "request")} refused, the last <Time at={refusals.lastAt} />:{" "}
            {refusals.lastCause}
          </p>
        </div>
      )}
    </li>
  );
}
