import { Link } from "wouter";
import { isNotFound } from "../../src/client/errors.ts";
import type { Destination } from "../../src/client/index.ts";
import { withFilters } from "../app/location.ts";
import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { outagesOf } from "../charts/outages.ts";
import { Outcomes } from "../charts/outcomes.tsx";
import { ReplayList } from "../dead-letters/replay-list.tsx";
import { DeliveryList } from "../deliveries/delivery-list.tsx";
import { ExpiryWarnings } from "../destination-options/certificate-expiry.tsx";
import { HowToVerify } from "../destination-options/how-to-verify.tsx";
import { OptionsCard } from "../destination-options/options-card.tsx";
import { PublishedPolicy } from "../policy/published-policy.tsx";
import { SourceNames } from "../sources/source-choices.tsx";
import { Card, DescriptionList, Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { ExactTime } from "../ui/time.tsx";
import { DestinationActions } from "./actions.tsx";
import { History } from "./history.tsx";
import { HealthBadge, nameOf } from "./labels.tsx";
import { Lane, useLane } from "./lane.tsx";
import { Secret } from "./secret.tsx";

const MAX_TRANSITIONS = 500;

export function DestinationPage({ id }: { id: string }) {
  const { api } = useSession();
  const query = usePolledQuery(["destination", id], () => api.destinations.get(id));
  if (isNotFound(query.error)) return <Missing id={id} />;
  return <Loaded query={query}>{(destination) => <Body destination={destination} />}</Loaded>;
}

function Missing({ id }: { id: string }) {
  return (
    <Page
      title="There is no such destination"
      parent={{ to: "/destinations", title: "Destinations" }}
    >
      <p>
        If <code>{id}</code> was deleted,{" "}
        <Link to={withFilters("/deliveries", { destinationId: id })}>its deliveries</Link> are kept.
      </p>
    </Page>
  );
}

function Body({ destination }: { destination: Destination }) {
  const { api, canChange, isOperator } = useSession();
  const { id } = destination;
  const outageSince = useLane(id).data?.outageSince ?? null;
  const history = usePolledQuery(["transitions", id], () =>
    api.destinations.transitions(id, { limit: MAX_TRANSITIONS }),
  );
  const transitions = history.data?.data ?? [];
  const links = (
    <>
      <Link to={withFilters("/dead-letters", { destinationId: id })}>Dead letters</Link>
      <Link to={withFilters("/deliveries", { destinationId: id })}>All deliveries</Link>
    </>
  );

  return (
    <Page
      title={nameOf(destination)}
      parent={{ to: "/destinations", title: "Destinations" }}
      badge={<HealthBadge destination={destination} />}
      lead={<code>{destination.url}</code>}
      actions={canChange && <DestinationActions destination={destination} />}
    >
      <ExpiryWarnings destination={destination} />
      <Lane destination={destination} />
      <ReplayList destinationId={id} />
      <div className="columns">
        <div className="stack">
          <Outcomes destinationId={id} outages={outagesOf(transitions, outageSince)} />
          <Card title="Recent deliveries" actions={links} isFlush>
            <DeliveryList filter={{ destinationId: id }} limit={5} />
          </Card>
          <OptionsCard destination={destination} />
          <PublishedPolicy id={id} />
        </div>
        <div className="stack">
          <Card title="Details">
            <DescriptionList
              isStacked
              of={{
                Id: <code>{id}</code>,
                Alias: destination.alias && <code>{destination.alias}</code>,
                Tenant: isOperator && destination.tenant,
                Sources: <SourceNames tenant={destination.tenant} sources={destination.sources} />,
                "Event types": <code>{destination.eventTypes.join(", ")}</code>,
                Headers: Object.keys(destination.headers).join(", "),
                Metadata: Object.keys(destination.metadata).length > 0 && (
                  <code>{JSON.stringify(destination.metadata)}</code>
                ),
                Created: <ExactTime at={destination.createdAt} />,
              }}
            />
          </Card>
          {canChange && <Secret destination={destination} />}
          <HowToVerify id={id} />
          {transitions.length > 0 && <History transitions={transitions} />}
        </div>
      </div>
    </Page>
  );
}
