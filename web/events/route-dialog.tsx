import { useState } from "react";
import { useLocation } from "wouter";
import type { Destination, Event } from "../../src/client/index.ts";
import { invalidField } from "../../src/model/errors.ts";
import { useSession } from "../app/session.ts";
import { findDestinations } from "../destinations/destination-matches.ts";
import { DestinationPicker } from "../destinations/destination-picker.tsx";
import { nameOf } from "../destinations/labels.tsx";
import type { Closable } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { useForm } from "../ui/use-form.ts";

/** Sends an event to one of its tenant's destinations. */
export function RouteDialog({ event: { id, tenant }, onClose }: Closable & { event: Event }) {
  const { api } = useSession();
  const [, navigate] = useLocation();
  const form = useForm({ destination: "Destination" }, { destination: "" });
  const { value, onChange, ...field } = form.bind("destination");
  const [chosen, setChosen] = useState<Destination>();

  /** Part of a name is not enough to send by: the text must be all of a name, URL or id. */
  async function findTyped(): Promise<Destination> {
    const text = value.trim();
    const [found, other] = text ? await findDestinations(api, text, tenant) : [];
    if (found && !other && [found.id, found.url, nameOf(found)].includes(text)) return found;
    throw invalidField(["destination"], "must be chosen from the list");
  }

  return (
    <EditDialog
      // Choosing a destination is no work to lose.
      form={{ ...form, isEdited: false }}
      title="Send to a destination"
      verb="Send"
      submit={async () => api.events.deliver(id, (chosen ?? (await findTyped())).id)}
      onDone={(delivery) => navigate(`/deliveries/${delivery.id}`)}
      onClose={onClose}
    >
      <Field
        {...field}
        hint={chosen?.url ?? `Any destination of the tenant ${tenant} that has not had this event.`}
      >
        {(controlProps) => (
          <DestinationPicker
            {...controlProps}
            placeholder="Name, URL or id"
            tenant={tenant}
            value={value}
            search={chosen ? "" : value}
            onType={(text) => {
              setChosen(undefined);
              onChange(text);
            }}
            onChoose={(destination) => {
              setChosen(destination);
              onChange(nameOf(destination));
            }}
          />
        )}
      </Field>
    </EditDialog>
  );
}
