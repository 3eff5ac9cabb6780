import { useState } from "react";
import type { Destination, Source } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { EventTypeChoices } from "../event-types/event-type-choices.tsx";
import { SourceChoices } from "../sources/source-choices.tsx";
import type { Closable } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { LinesField, TextField } from "../ui/fields.tsx";
import { useForm } from "../ui/use-form.ts";
import { blameAddress } from "./blame-address.ts";
import { assertNoMaskMoves, draftOf, LABELS, missesAlerts, toInput, toPatch } from "./draft.ts";

interface Props extends Closable {
  /** The destination to edit. If omitted, the dialog creates a destination. */
  destination?: Destination;
  /** The source whose events a new destination is for. */
  source?: Source;
  onCreated?: (destination: Destination) => void;
}

export function DestinationDialog({ destination, source, onClose, onCreated }: Props) {
  const { api, caller, managesAllTenants } = useSession();
  // Keep the initial value. The `destination` prop refreshes, and a change made elsewhere must not
  // look like an edit in this form.
  const [original] = useState(destination);
  const form = useForm(LABELS, {
    ...draftOf(original),
    ...(source && { tenant: source.tenant, sources: source.id }),
  });
  const { values, bind } = form;

  async function save(): Promise<Destination> {
    if (!original) return api.destinations.create(toInput(values));
    if (!managesAllTenants) assertNoMaskMoves(values, original);
    return api.destinations.update(original.id, toPatch(values, original));
  }

  // Only programs set these two, so most destinations' forms are shorter without them.
  const hasOwnData = Boolean(original?.alias) || Object.keys(original?.metadata ?? {}).length > 0;
  const newTitle = source ? `New destination for ${source.name}` : "New destination";
  return (
    <EditDialog
      form={form}
      title={original ? "Edit destination" : newTitle}
      verb={original ? "Save" : "Create"}
      submit={() => save().catch(blameAddress(["url"]))}
      onDone={onCreated}
      onClose={onClose}
    >
      <TextField
        required
        inputMode="url"
        placeholder="https://example.com/webhooks"
        hint={managesAllTenants ? undefined : "An address that the internet can reach."}
        {...bind("url")}
      />
      <TextField {...bind("description")} />
      <TextField
        placeholder="*"
        hint="Such as invoice.paid, order.*. Leave it empty for all."
        {...bind("eventTypes")}
      />
      <EventTypeChoices value={values.eventTypes} onChange={bind("eventTypes").onChange} />
      {managesAllTenants && (
        <TextField
          placeholder="default"
          disabled={Boolean(original ?? source)}
          {...bind("tenant")}
        />
      )}
      <SourceChoices
        tenant={caller.tenant ?? (values.tenant.trim() || "default")}
        {...bind("sources")}
      />
      {missesAlerts(values) && (
        <p className="notice warn">
          The event types above apply to alerts too. To get them, add <code>destination.*</code>.
        </p>
      )}
      <LinesField
        hint="One a line, as Name: value. Saved values are masked; leave a mask to keep its value."
        {...bind("headers")}
      />
      {hasOwnData && (
        <>
          <TextField hint="A second name, by which programs find it." {...bind("alias")} />
          <LinesField hint="A JSON object of your own." {...bind("metadata")} />
        </>
      )}
    </EditDialog>
  );
}
