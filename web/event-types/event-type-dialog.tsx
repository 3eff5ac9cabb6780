import { useState } from "react";
import { ignoreNotFound } from "../../src/client/errors.ts";
import type { EventType } from "../../src/client/index.ts";
import { invalidField } from "../../src/model/errors.ts";
import { useSession } from "../app/session.ts";
import type { Closable } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { LinesField, SelectField, TextField } from "../ui/fields.tsx";
import { formatJson, parseJsonField } from "../ui/json-field.ts";
import { useForm } from "../ui/use-form.ts";

const LABELS = {
  name: "Name",
  description: "Description",
  example: "Example",
  schema: "Schema",
  archived: "In the portal",
};

const OFFERS = { "": "Offered", archived: "Archived" };

/** Creates a type, or edits `eventType`. */
export function EventTypeDialog({ eventType, onClose }: Closable & { eventType?: EventType }) {
  const { api } = useSession();
  const [original] = useState(eventType);
  const form = useForm(LABELS, {
    name: original?.name ?? "",
    description: original?.description ?? "",
    example: original?.example ?? "",
    schema: original?.schema ? formatJson(original.schema) : "",
    archived: original?.archived ? "archived" : "",
  });
  const { values, bind } = form;

  async function save(): Promise<EventType> {
    const name = values.name.trim();
    const schema = parseJsonField("schema", values.schema);
    // PUT would replace it.
    if (!original && (await api.eventTypes.get(name).catch(ignoreNotFound)))
      throw invalidField(["name"], "is in the catalogue already");

    const { description, example, archived } = values;
    return api.eventTypes.put(name, {
      description,
      schema,
      example: example || null,
      archived: archived !== "",
    });
  }

  return (
    <EditDialog
      form={form}
      title={original ? "Edit event type" : "New event type"}
      verb={original ? "Save" : "Create"}
      submit={save}
      onClose={onClose}
    >
      <TextField
        required
        placeholder="invoice.paid"
        disabled={Boolean(original)}
        {...bind("name")}
      />
      <LinesField hint="When the event is sent." {...bind("description")} />
      <LinesField
        hint="A payload. Customers can send it to their URL as a test."
        {...bind("example")}
      />
      <LinesField
        hint="A JSON Schema. It documents, and events are not checked against it."
        {...bind("schema")}
      />
      <SelectField options={OFFERS} {...bind("archived")} />
    </EditDialog>
  );
}
