import { Link } from "wouter";
import type { Destination, Source } from "../../src/client/index.ts";
import type { Cause } from "../../src/model/delivery.ts";
import type { Status } from "../../src/model/status.ts";
import { withFilters } from "../app/location.ts";
import { describeCause } from "../deliveries/status.tsx";
import { DestinationLink, HealthBadge } from "../destinations/labels.tsx";
import { LaneMessage, useLane } from "../destinations/lane.tsx";
import { SourceBadge, SourceTrouble } from "../sources/source-health.tsx";
import { pluralize } from "../ui/format.ts";
import { Badge } from "../ui/page.tsx";

// The rows of the overview's "Needs attention" card: what, its state, and why.

export function TroubledDestination({ destination }: { destination: Destination }) {
  const { id, health } = destination;
  const lane = useLane(id).data;
  const waiting = withFilters("/deliveries", { destinationId: id, status: "pending" });

  return (
    <li>
      <DestinationLink id={id} />
      <HealthBadge destination={destination} />
      <p className="muted">
        {lane ? <LaneMessage lane={lane} /> : health.lastFailure?.message}{" "}
        {health.backlog === 0 ? (
          "No delivery is waiting."
        ) : (
          <Link to={waiting} className="unbroken">
            {pluralize(health.backlog, "delivery", "deliveries")} waiting
          </Link>
        )}
      </p>
    </li>
  );
}

export function TroubledSource({ source }: { source: Source }) {
  return (
    <li>
      <Link to="/sources" className="clipped name">
        {source.name}
      </Link>
      <SourceBadge source={source} />
      <p className="muted">
        <SourceTrouble source={source} />
      </p>
    </li>
  );
}

export function SetAsideRows({ outbox }: Pick<Status, "outbox">) {
  return (
    <li>
      <span className="name">Outbox</span>
      <Badge tone="bad">{pluralize(outbox.setAside, "row")} set aside</Badge>
      <p className="muted">
        Not sent. The last problem: {outbox.lastProblem} Correct each row of the outbox table and
        clear its <code>problem</code> column, or delete it.
      </p>
    </li>
  );
}

export function DeadLetterCause({ cause }: { cause: Cause }) {
  const { destinationId, count } = cause;
  return (
    <li>
      <DestinationLink id={destinationId} />
      <Badge tone="plain">{pluralize(count, "dead letter")}</Badge>
      <p className="muted">
        {describeCause(cause)}.{" "}
        <Link to={withFilters("/dead-letters", { destinationId })}>Review</Link>
      </p>
    </li>
  );
}

export function MismatchedDefaults({
  mismatch,
}: {
  mismatch: Status["mismatchedDefaults"][number];
}) {
  const variants = mismatch.variants.map(
    ({ value, processes }) => `${value} (${processes.join("; ")})`,
  );
  return (
    <li>
      <span className="name">Processes</span>
      <Badge tone="warn">Different defaults</Badge>
      <p className="muted">
        Restart them with the same <code>{mismatch.flag}</code>. They have {variants.join(" and ")}.
      </p>
    </li>
  );
}
