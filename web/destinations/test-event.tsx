import { useState } from "react";
import { useLocation } from "wouter";
import type { Client } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { useOfferedEventTypes } from "../event-types/event-type-choices.tsx";
import { ActionButton } from "../ui/action-button.tsx";
import { type Closable, DialogButton, FormDialog } from "../ui/dialog.tsx";
import { SelectField } from "../ui/fields.tsx";

/** Sends a test event, and opens its delivery. */
export function TestButton({ id, className }: { id: string; className?: string }) {
  const { api } = useSession();
  const [, navigate] = useLocation();
  return (
    <ActionButton
      label="Send a test"
      className={className}
      act={() => sendTest(api, id)}
      onDone={(path) => navigate(path)}
    />
  );
}

/** The same for an example from the catalogue. It shows nothing if there is none. */
export function ExampleButton({ id }: { id: string }) {
  const names = useOfferedEventTypes().flatMap(({ name, example }) =>
    example === null ? [] : name,
  );
  if (names.length === 0) return null;

  return (
    <DialogButton label="Send an example">
      {(close) => <ExampleDialog id={id} names={names} onClose={close} />}
    </DialogButton>
  );
}

function ExampleDialog({ id, names, onClose }: Closable & { id: string; names: string[] }) {
  const { api } = useSession();
  const [, navigate] = useLocation();
  const [eventType, setEventType] = useState(names[0] ?? "");

  return (
    <FormDialog
      title="Send an example"
      verb="Send"
      submit={() => sendTest(api, id, eventType)}
      onDone={(path) => navigate(path)}
      onClose={onClose}
    >
      <SelectField
        label="Event type"
        hint="It is signed like a real event of this type, and goes to this destination alone."
        options={Object.fromEntries(names.map((name) => [name, name]))}
        value={eventType}
        onChange={setEventType}
      />
    </FormDialog>
  );
}

/** Returns the page to open. */
async function sendTest(api: Client, id: string, eventType?: string): Promise<string> {
  const event = await api.destinations.test(id, { eventType });
  const [delivery] = (await api.deliveries.list({ eventId: event.id })).data;
  return delivery ? `/deliveries/${delivery.id}` : `/events/${event.id}`;
}
