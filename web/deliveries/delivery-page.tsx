import { Link } from "wouter";
import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { DestinationLink } from "../destinations/labels.tsx";
import { Payload } from "../events/payload.tsx";
import { Card, DescriptionList, Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { ExactTime } from "../ui/time.tsx";
import { DeliveryActions } from "./delivery-actions.tsx";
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
          actions={canChange && <DeliveryActions delivery={delivery} />}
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
