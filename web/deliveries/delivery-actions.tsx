import { Link } from "wouter";
import type { Client, DeliveryDetail } from "../../src/client/index.ts";
import type { Waiting } from "../../src/model/delivery.ts";
import { isWrongState } from "../app/errors.ts";
import { useSession } from "../app/session.ts";
import { DestinationName } from "../destinations/destination-name.tsx";
import { ActionButton } from "../ui/action-button.tsx";
import { type Closable, FormDialog, MessageDialog, useDialog } from "../ui/dialog.tsx";
import { DescriptionList } from "../ui/page.tsx";
import { Time } from "../ui/time.tsx";
import { describeCause } from "./status.tsx";

export function DeliveryActions({ delivery }: { delivery: DeliveryDetail }) {
  const { api, isAdmin } = useSession();
  const { id, status, waitingFor } = delivery;
  const cancelling = useDialog<DeliveryDetail>();
  const heldUp = useDialog<Waiting>();

  return (
    <>
      {isAdmin && (status === "pending" || status === "dead") && (
        <button type="button" onClick={() => cancelling.open(delivery)}>
          {verbOf(delivery)}
        </button>
      )}
      {waitingFor && waitingFor.kind !== "response" && (
        <ActionButton
          label="Retry now"
          className={waitingFor.kind === "backoff" ? "primary" : undefined}
          act={() => retry(api, id)}
          onDone={heldUp.open}
        />
      )}
      {status !== "pending" && (
        <ActionButton
          label="Replay"
          className={status === "dead" ? "primary" : undefined}
          act={() => api.deliveries.replay(id)}
        />
      )}
      {cancelling.subject && (
        <CancelDialog delivery={cancelling.subject} onClose={cancelling.close} />
      )}
      {heldUp.subject && (
        <HeldUpDialog delivery={delivery} wait={heldUp.subject} onClose={heldUp.close} />
      )}
    </>
  );
}

function verbOf({ status }: DeliveryDetail): string {
  return status === "pending" ? "Cancel delivery" : "Discard";
}

/** Ends the delivery's backoff, if it has one. Returns what still keeps it from going, or null. */
async function retry(api: Client, id: string): Promise<Waiting | null> {
  const retried = await api.deliveries.retry(id).catch((error) => {
    if (!isWrongState(error)) throw error;
  });
  const { waitingFor, attemptCount } = await api.deliveries.get(id);
  if (!retried) return waitingFor?.kind === "response" ? null : waitingFor;

  const hasGone = attemptCount > retried.attemptCount || waitingFor?.kind === "response";
  return hasGone || waitingFor?.kind === "turn" ? null : waitingFor;
}

function HeldUpDialog(props: Closable & { delivery: DeliveryDetail; wait: Waiting }) {
  const { isAdmin } = useSession();
  const { delivery, wait, onClose } = props;

  return (
    <MessageDialog title="It cannot be sent yet" onClose={onClose}>
      <p>
        {wait.kind === "breaker"
          ? "The destination has been failing, so it gets one trial request now and then. " +
            "When one succeeds, all that waits is sent."
          : wait.message}
      </p>
      {wait.until && (
        <p>
          {wait.kind === "breaker" ? "The next trial is " : "The wait ends "}
          <Time at={wait.until} isDeadline />.
        </p>
      )}
      {isAdmin && wait.kind === "breaker" && (
        <p>
          To try at once, use Retry now on{" "}
          <Link to={`/destinations/${delivery.destinationId}`}>the destination's page</Link>.
        </p>
      )}
    </MessageDialog>
  );
}

function CancelDialog({ delivery, onClose }: Closable & { delivery: DeliveryDetail }) {
  const { api } = useSession();
  const isPending = delivery.status === "pending";

  return (
    <FormDialog
      title={isPending ? "Cancel this delivery?" : "Discard this dead letter?"}
      verb={verbOf(delivery)}
      isDangerous
      submit={() => api.deliveries.cancel(delivery.id)}
      onClose={onClose}
    >
      <p>It ends as cancelled. You can still replay it for as long as its history is kept.</p>
      <DescriptionList
        of={{
          Event: `${delivery.eventType}, ${delivery.eventId}`,
          Destination: <DestinationName id={delivery.destinationId} />,
          Cause: !isPending && describeCause(delivery),
        }}
      />
    </FormDialog>
  );
}
