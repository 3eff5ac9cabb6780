import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { DeliveryList } from "../deliveries/delivery-list.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Badge, Card, DescriptionList, Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { ExactTime } from "../ui/time.tsx";
import { Verbatim } from "../ui/verbatim.tsx";
import { Payload } from "./payload.tsx";
import { RouteDialog } from "./route-dialog.tsx";

export function EventPage({ id }: { id: string }) {
  const { api, isAdmin, isOperator } = useSession();
  const query = usePolledQuery(["event", id], () => api.events.get(id));

  return (
    <Loaded query={query}>
      {(event) => (
        <Page
          title={event.type}
          parent={{ to: "/events", title: "Events" }}
          badge={event.unrouted && <Badge tone="warn">Unrouted</Badge>}
          lead={
            event.unrouted &&
            "No destination subscribed to it when it arrived, or channels or a filter left it out."
          }
          actions={
            isAdmin &&
            !event.payloadErased && (
              <DialogButton
                label="Send to a destination"
                className={event.unrouted ? "primary" : undefined}
              >
                {(close) => <RouteDialog event={event} onClose={close} />}
              </DialogButton>
            )
          }
        >
          {!event.unrouted && (
            <Card title="Deliveries" isFlush>
              <DeliveryList filter={{ eventId: id }} />
            </Card>
          )}
          <div className="columns">
            <Payload eventId={id} />
            <Card title="Details">
              <DescriptionList
                isStacked
                of={{
                  Id: <code>{id}</code>,
                  Tenant: isOperator && event.tenant,
                  Source: isOperator && event.source,
                  Channels: event.channels.length > 0 && <code>{event.channels.join(", ")}</code>,
                  "Ordering key": event.orderingKey && <Verbatim text={event.orderingKey} />,
                  "Idempotency key": event.idempotencyKey && (
                    <Verbatim text={event.idempotencyKey} />
                  ),
                  Query: event.query,
                  Accepted: <ExactTime at={event.createdAt} />,
                  "Payload kept until": event.payloadExpiresAt && (
                    <ExactTime at={event.payloadExpiresAt} />
                  ),
                }}
              />
            </Card>
          </div>
        </Page>
      )}
    </Loaded>
  );
}
