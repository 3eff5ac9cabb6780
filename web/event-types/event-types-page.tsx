import type { EventType } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { type Closable, DialogButton, FormDialog } from "../ui/dialog.tsx";
import { Folded } from "../ui/folded.tsx";
import { formatJson } from "../ui/json-field.ts";
import { Badge, Page } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { EventTypeDialog } from "./event-type-dialog.tsx";

export function EventTypesPage() {
  const { api, isOperator, managesAllTenants } = useSession();
  const archived = isOperator ? undefined : false;
  const create = managesAllTenants && (
    <DialogButton label="New event type" className="primary">
      {(close) => <EventTypeDialog onClose={close} />}
    </DialogButton>
  );

  return (
    <Page
      title="Event types"
      lead="The events that a destination can subscribe to."
      actions={create}
    >
      <div className="card">
        <Paged
          name={["event types"]}
          read={(page) => api.eventTypes.list({ archived, ...page })}
          isAlphabetical
          empty={
            <Empty title="No event types are described yet">
              {isOperator && "Describe yours here, and customers can pick them in the portal."}
            </Empty>
          }
        >
          {(types) => (
            <ul className="items">
              {types.map((type) => (
                <EventTypeItem key={type.name} eventType={type} />
              ))}
            </ul>
          )}
        </Paged>
      </div>
    </Page>
  );
}

function EventTypeItem({ eventType }: { eventType: EventType }) {
  const { managesAllTenants } = useSession();
  const { name, description, example, schema, archived } = eventType;

  return (
    <li className="stack">
      <div className="row apart">
        <div className="row">
          <h2>{name}</h2>
          {archived && <Badge tone="plain">Archived</Badge>}
        </div>
        {managesAllTenants && (
          <div className="row">
            <DialogButton label="Edit">
              {(close) => <EventTypeDialog eventType={eventType} onClose={close} />}
            </DialogButton>
            <DialogButton label="Delete">
              {(close) => <DeleteDialog name={name} onClose={close} />}
            </DialogButton>
          </div>
        )}
      </div>
      {description && <p>{description}</p>}
      {example !== null && <Folded title="Example" text={example} />}
      {schema && <Folded title="Schema" text={formatJson(schema)} />}
    </li>
  );
}

function DeleteDialog({ name, onClose }: Closable & { name: string }) {
  const { api } = useSession();
  return (
    <FormDialog
      title={`Delete ${name}?`}
      verb="Delete"
      isDangerous
      submit={() => api.eventTypes.delete(name)}
      onClose={onClose}
    >
      <p>It leaves the catalogue. Its events are still accepted, and go to their subscribers.</p>
    </FormDialog>
  );
}
