import { Link } from "wouter";
import { withFilters } from "../app/location.ts";
import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { describeCause } from "../deliveries/status.tsx";
import { DestinationLink, HealthBadge } from "../destinations/labels.tsx";
import { useLane } from "../destinations/lane.tsx";
import { pluralize } from "../ui/format.ts";
import { Badge, Card } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";

const MAX_OF_EACH = 5;

/** The destinations that are in trouble now, then the commonest causes of dead letters. */
export function NeedsAttention() {
  const { api } = useSession();
  const troubled = usePolledQuery(["troubled"], () =>
    api.destinations.list({ troubled: true, limit: MAX_OF_EACH }),
  );
  const summary = usePolledQuery(["causes", {}], () => api.deliveries.deadLetterSummary());
  const causes = summary.data?.slice(0, MAX_OF_EACH) ?? [];
  const more = troubled.data?.nextCursor && <Link to="/destinations?show=troubled">See all</Link>;

  return (
    <Card title="Needs attention" actions={more} isFlush>
      <Loaded query={troubled}>
        {({ data }) => (
          <ul className="items attention">
            {data.map((destination) => (
              <li key={destination.id}>
                <DestinationLink id={destination.id} />
                <HealthBadge destination={destination} />
                <LaneMessage id={destination.id} />
              </li>
            ))}
            {causes.map((cause) => (
              <li key={`${cause.destinationId} ${cause.reason} ${cause.lastStatusCode}`}>
                <DestinationLink id={cause.destinationId} />
                <Badge tone="plain">{pluralize(cause.count, "dead letter")}</Badge>
                <p className="muted">
                  {describeCause(cause)}.{" "}
                  <Link to={withFilters("/dead-letters", { destinationId: cause.destinationId })}>
                    Review
                  </Link>
                </p>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {troubled.data?.data.length === 0 && summary.data?.length === 0 && (
        <Empty title="All is well">No outage, no hold and no dead letter.</Empty>
      )}
    </Card>
  );
}

function LaneMessage({ id }: { id: string }) {
  return <p className="muted">{useLane(id).data?.message}</p>;
}
