import { Link } from "wouter";
import type { DeliveryDetail } from "../../src/client/index.ts";
import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { DestinationLink } from "../destinations/labels.tsx";
import { Payload } from "../events/payload.tsx";
import { ActionButton } from "../ui/action-button.tsx";
import { DialogButton, FormDialog } from "../ui/dialog.tsx";
import { Card, DescriptionList, Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { ExactTime } from "../ui/time.tsx";
import { describeCause, StatusBadge } from "./status.tsx";
import { Timeline } from "./timeline.tsx";

const LISTS = [
  { to: "/deliveries", title: "Deliveries" },
  { to: "/dead-letters", title: "Dead letters" },
];

export function DeliveryPage({ id }: { id: string }) {
  const { api, canChange, isOperator } = useSession();
  const query = usePolledQuery(["delivery", id], () => api.deliveries.get(id));

  return (
    <Loaded query={query}>
      {(delivery) => (
        <Page
          title={delivery.eventType}
          parent={LISTS}
          badge={<StatusBadge delivery={delivery} />}
          lead={delivery.status === "dead" && describeCause(delivery)}
          actions={canChange && <Actions delivery={delivery} />}
        >
          <div className="columns">
            <div className="stack">
              <Card title="Timeline">
                <Timeline delivery={delivery} />
              </Card>
              <Payload eventId={delivery.eventId} />
            </div>
            <Card title="Details">
              <DescriptionList
                isStacked
                of={{
                  Destination: <DestinationLink id={delivery.destinationId} />,
                  Event: (
                    <Link to={`/events/${delivery.eventId}`}>
                      <code>{delivery.eventId}</code>
                    </Link>
                  ),
                  Delivery: <code>{id}</code>,
                  Tenant: isOperator && delivery.tenant,
                  Created: <ExactTime at={delivery.createdAt} />,
                  Finished: delivery.finishedAt && <ExactTime at={delivery.finishedAt} />,
                }}
              />
            </Card>
          </div>
        </Page>
      )}
    </Loaded>
  );
}

function Actions({ delivery: { id, status, waitingFor } }: { delivery: DeliveryDetail }) {
  const { api, isAdmin } = useSession();
  const isPending = status === "pending";
  const verb = isPending ? "Cancel delivery" : "Discard";

  return (
    <>
      {isAdmin && (isPending || status === "dead") && (
        <DialogButton label={verb}>
          {(close) => (
            <FormDialog
              title={isPending ? "Cancel this delivery?" : "Discard this dead letter?"}
              verb={verb}
              isDangerous
              submit={() => api.deliveries.cancel(id)}
              onClose={close}
            >
              <p>
                It ends as cancelled. You can still replay it for as long as its history is kept.
              </p>
            </FormDialog>
          )}
        </DialogButton>
      )}
      {isAdmin && waitingFor?.kind === "backoff" && (
        <ActionButton label="Retry now" className="primary" act={() => api.deliveries.retry(id)} />
      )}
      {!isPending && (
        <ActionButton
          label="Replay"
          className={status === "dead" ? "primary" : undefined}
          act={() => api.deliveries.replay(id)}
        />
      )}
    </>
  );
}
