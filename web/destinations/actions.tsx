import { useLocation } from "wouter";
import type { Destination } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { BackfillDialog } from "./backfill-dialog.tsx";
import { DeleteDialog } from "./delete-dialog.tsx";
import { DestinationDialog } from "./destination-dialog.tsx";
import { useLane } from "./lane.tsx";

export function DestinationActions({ destination }: { destination: Destination }) {
  const { api, isAdmin } = useSession();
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
      {status !== "disabled" && (
        <DialogButton label="Backfill">
          {(close) => <BackfillDialog id={id} onClose={close} />}
        </DialogButton>
      )}
      <DialogButton label="Edit">
        {(close) => <DestinationDialog destination={destination} onClose={close} />}
      </DialogButton>
      <DialogButton label="Delete">
        {(close) => <DeleteDialog destination={destination} onClose={close} />}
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
