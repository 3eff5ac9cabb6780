import { useState } from "react";
import type { Destination } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { type Closable, FormDialog } from "../ui/dialog.tsx";
import { LinesField, TextField } from "../ui/fields.tsx";
import { useDraft } from "../ui/use-draft.ts";
import { draftOf, toInput, toPatch } from "./draft.ts";

interface Props extends Closable {
  /** The destination to edit. If omitted, the dialog creates a destination. */
  destination?: Destination;
  onCreated?: (destination: Destination) => void;
}

export function DestinationDialog({ destination, onClose, onCreated }: Props) {
  const { api, isAdmin } = useSession();
  // Keep the initial value. The `destination` prop refreshes, and a change made elsewhere must not
  // look like an edit in this form.
  const [original] = useState(destination);
  const [draft, bind] = useDraft(draftOf(original));

  const save = async () =>
    original
      ? api.destinations.update(original.id, toPatch(draft, original))
      : api.destinations.create(toInput(draft));

  return (
    <FormDialog
      title={original ? "Edit destination" : "New destination"}
      verb={original ? "Save" : "Create"}
      submit={save}
      onDone={onCreated}
      onClose={onClose}
    >
      <TextField
        label="URL"
        required
        placeholder="https://example.com/webhooks"
        hint={isAdmin ? undefined : "A public address. A new host clears the saved headers."}
        {...bind("url")}
      />
      <TextField label="Description" {...bind("description")} />
      <TextField
        label="Event types"
        placeholder="*"
        hint="Such as invoice.paid, order.*. Leave it empty for all."
        {...bind("eventTypes")}
      />
      {isAdmin && (
        <div className="fields">
          <TextField
            label="Tenant"
            placeholder="default"
            disabled={Boolean(original)}
            {...bind("tenant")}
          />
          <TextField
            label="Sources"
            placeholder="api"
            hint="api, system, or ids of sources."
            {...bind("sources")}
          />
        </div>
      )}
      <LinesField
        label="Headers"
        hint="One a line, as Name: value. Saved values are masked; leave a mask to keep its value."
        {...bind("headers")}
      />
    </FormDialog>
  );
}
