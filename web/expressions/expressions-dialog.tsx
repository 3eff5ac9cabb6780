import type { Destination, DestinationPatch } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import type { Closable } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { LinesField, TextField } from "../ui/fields.tsx";
import { splitList } from "../ui/format.ts";
import { useForm } from "../ui/use-form.ts";
import { type Draft, LABELS } from "./labels.ts";
import { Preview } from "./preview.tsx";
import "./expressions.css";

type Props = Closable & { destination: Destination };

export function ExpressionsDialog({ destination, onClose }: Props) {
  const { api } = useSession();
  const form = useForm(LABELS, draftOf(destination));
  const { values, bind } = form;

  const save = () =>
    api.destinations.update(destination.id, toPatch(form.editsOver(draftOf(destination))));

  return (
    <EditDialog
      form={form}
      title="Filter and transform"
      verb="Save"
      submit={save}
      onClose={onClose}
    >
      <div className="expressions">
        <div className="stack">
          <TextField
            hint="Such as eu, project-17. Only events with one of them are sent. Empty for all."
            {...bind("channels")}
          />
          <LinesField
            placeholder="body.amount > 1000 && body.currency == 'eur'"
            hint="Only events for which it is true are sent. Empty for all."
            {...bind("filter")}
          />
          <LinesField
            rows={6}
            placeholder="{'text': 'Paid by ' + body.customer.name}"
            hint="Its result is sent instead of the payload. Empty for no change."
            {...bind("transform.body")}
          />
          {values["transform.body"].trim() && (
            <TextField
              hint="Optional. By default JSON, or plain text if the result is text."
              {...bind("transform.contentType")}
            />
          )}
          <p className="muted">
            Both are in{" "}
            <a href="https://cel.dev" target="_blank" rel="noreferrer">
              CEL
            </a>
            . They can read <code>body</code>, <code>headers</code>, and <code>event</code> with its{" "}
            <code>id</code>, <code>type</code>, <code>tenant</code>, <code>source</code> and{" "}
            <code>time</code>.
          </p>
        </div>
        <Preview destination={destination} draft={values} />
      </div>
    </EditDialog>
  );
}

function draftOf({ channels, filter, transform }: Destination): Draft {
  return {
    channels: channels.join(", "),
    filter: filter ?? "",
    "transform.body": transform?.body ?? "",
    "transform.contentType": transform?.contentType ?? "",
  };
}

/** An expression is not trimmed, so that the position in a refusal is the one in its field. */
function toPatch({ channels, filter, "transform.body": body, ...rest }: Draft): DestinationPatch {
  const contentType = rest["transform.contentType"].trim() || null;
  return {
    channels: splitList(channels),
    filter: filter.trim() ? filter : null,
    transform: body.trim() ? { body, contentType } : null,
  };
}
