import { useLocation } from "wouter";
import type { Destination } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { DialogButton, FormDialog } from "../ui/dialog.tsx";
import { DestinationDialog } from "./destination-dialog.tsx";
import { useLane } from "./lane.tsx";

export function DestinationActions({ destination }: { destination: Destination }) {
  const { api, isAdmin } = useSession();
  const [, navigate] = useLocation();
  const { id, status } = destination;
  const isLockedOut = useLane(id).data?.pausedBy === "admin" && !isAdmin;
  const isActive = status === "active";

  return (
    <>
      <TestButton id={id} />
      {!isLockedOut && (
        <ActionButton
          label={isActive ? "Pause" : "Resume"}
          className={isActive ? undefined : "primary"}
          act={() => (isActive ? api.destinations.pause(id) : api.destinations.resume(id))}
        />
      )}
      <DialogButton label="Edit">
        {(close) => <DestinationDialog destination={destination} onClose={close} />}
      </DialogButton>
      <DialogButton label="Delete">
        {(close) => (
          <FormDialog
            title="Delete this destination?"
            verb="Delete"
            isDangerous
            submit={() => api.destinations.delete(id)}
            onDone={() => navigate("/destinations")}
            onClose={close}
          >
            <p>
              Its pending deliveries are cancelled, and its history is kept. This cannot be undone.
            </p>
          </FormDialog>
        )}
      </DialogButton>
    </>
  );
}

/** Sends a test event, and opens its delivery. */
export function TestButton({ id, className }: { id: string; className?: string }) {
  const { api } = useSession();
  const [, navigate] = useLocation();

  async function send(): Promise<string> {
    const event = await api.destinations.test(id);
    const [delivery] = (await api.deliveries.list({ eventId: event.id })).data;
    return delivery ? `/deliveries/${delivery.id}` : `/events/${event.id}`;
  }
  return (
    <ActionButton
      label="Send a test"
      className={className}
      act={send}
      onDone={(path) => navigate(path)}
    />
  );
}
