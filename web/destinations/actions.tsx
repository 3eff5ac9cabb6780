import type { Destination } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { BackfillDialog } from "./backfill-dialog.tsx";
import { DeleteDialog } from "./delete-dialog.tsx";
import { DestinationDialog } from "./destination-dialog.tsx";
import { useLane } from "./lane.tsx";
import { ExampleButton, TestButton } from "./test-event.tsx";

export function DestinationActions({ destination }: { destination: Destination }) {
  const { api, isAdmin } = useSession();
  const { id, status } = destination;
  const isLockedOut = useLane(id).data?.pausedBy === "admin" && !isAdmin;
  const isActive = status === "active";

  return (
    <>
      <TestButton id={id} />
      <ExampleButton id={id} />
      {!isLockedOut && (
        <ActionButton
          label={isActive ? "Pause" : "Resume"}
          className={isActive ? undefined : "primary"}
          act={() => (isActive ? api.destinations.pause(id) : api.destinations.resume(id))}
        />
      )}
      {status !== "disabled" && (
        <DialogButton label="Backfill">
          {(close) => <BackfillDialog destination={destination} onClose={close} />}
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
