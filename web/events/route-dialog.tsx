import { useId, useState } from "react";
import { useLocation } from "wouter";
import type { Event } from "../../src/client/index.ts";
import { useStaticQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { nameOf } from "../destinations/labels.tsx";
import { type Closable, FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";

/** Sends an event to a destination. Suggests the tenant's newest ones, and accepts any other id. */
export function RouteDialog({ event: { id, tenant }, onClose }: Closable & { event: Event }) {
  const { api } = useSession();
  const [, navigate] = useLocation();
  const listId = useId();
  const [destinationId, setDestinationId] = useState("");
  const suggested = useStaticQuery(["suggested", tenant], () =>
    api.destinations.list({ tenant, limit: 100 }),
  );

  return (
    <FormDialog
      title="Send to a destination"
      verb="Send"
      submit={() => api.events.deliver(id, destinationId.trim())}
      onDone={(delivery) => navigate(`/deliveries/${delivery.id}`)}
      onClose={onClose}
    >
      <TextField
        label="Destination id"
        required
        list={listId}
        hint={`Any destination of the tenant ${tenant} that has not had this event.`}
        value={destinationId}
        onChange={setDestinationId}
      />
      <datalist id={listId}>
        {suggested.data?.data.map((destination) => (
          <option key={destination.id} value={destination.id} label={nameOf(destination)} />
        ))}
      </datalist>
    </FormDialog>
  );
}
