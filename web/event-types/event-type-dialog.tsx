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

type Draft = Record<keyof typeof LABELS, string>;

const OFFERS = { "": "Offered", archived: "Archived" };

/** Creates a type, or edits `eventType`. */
export function EventTypeDialog({ eventType, onClose }: Closable & { eventType?: EventType }) {
  const { api } = useSession();
  const [original] = useState(eventType);
  const form = useForm(LABELS, draftOf(original));
  const { values, bind } = form;

  async function save(): Promise<EventType> {
    if (original) {
      const current = draftOf(await api.eventTypes.get(original.name));
      return api.eventTypes.put(original.name, toInput(form.editsOver(current)));
    }

    const name = values.name.trim();
    const input = toInput(values);
    // PUT would replace it.
    if (await api.eventTypes.get(name).catch(ignoreNotFound))
      throw invalidField(["name"], "is in the catalogue already");
    return api.eventTypes.put(name, input);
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

function draftOf(eventType?: EventType): Draft {
  return {
    name: eventType?.name ?? "",
    description: eventType?.description ?? "",
    example: eventType?.example ?? "",
    schema: eventType?.schema ? formatJson(eventType.schema) : "",
    archived: eventType?.archived ? "archived" : "",
  };
}

function toInput({ description, schema, example, archived }: Draft) {
  return {
    description,
    schema: parseJsonField("schema", schema),
    example: example || null,
    archived: archived !== "",
  };
}
