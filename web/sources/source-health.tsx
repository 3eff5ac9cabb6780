import { Link } from "wouter";
import type { Source } from "../../src/client/index.ts";
import { withFilters } from "../app/location.ts";
import { Badge } from "../ui/page.tsx";
import { Time } from "../ui/time.tsx";

export function SourceBadge({ source: { health } }: { source: Source }) {
  switch (health.state) {
    case "refusing":
      return <Badge tone="bad">Refusing</Badge>;
    case "unrouted":
      return <Badge tone="warn">No destination</Badge>;
    case "healthy":
      return null;
  }
}

/** Why a source that is not healthy delivers nothing. */
export function SourceTrouble({ source: { id, health, refusals } }: { source: Source }) {
  if (health.refusingSince) {
    return (
      <>
        This source has refused every request since <Time at={health.refusingSince} />.{" "}
        {refusals.lastCause}
      </>
    );
  }
  return (
    <>
      No destination subscribes to this source, so{" "}
      <Link to={withFilters("/events", { source: id, unrouted: "true" })}>its events</Link> are
      stored and not sent.
    </>
  );
}
