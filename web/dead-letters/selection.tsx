import type { ReactNode } from "react";
import type { Cause, DeliveryFilter } from "../../src/model/delivery.ts";
import { describeCause, REASONS } from "../deliveries/status.tsx";
import { DestinationName } from "../destinations/destination-name.tsx";
import { formatCount, pluralize } from "../ui/format.ts";
import { DescriptionList } from "../ui/page.tsx";
import { ExactTime } from "../ui/time.tsx";

export type SelectionFilter = DeliveryFilter & { ids?: string[] };

const MAX_NAMED = 3;

/** What a bulk action is about to take: its filter, and the destinations and causes that match. */
export function SelectionFacts({ filter, causes }: { filter: SelectionFilter; causes: Cause[] }) {
  const destinationIds = [...new Set(causes.map(({ destinationId }) => destinationId))];
  const causeNames = [...new Set(causes.map(describeCause))];

  return (
    <DescriptionList
      of={{
        Destination: causes.length > 0 && (
          <FirstFew of={destinationIds} show={(id) => <DestinationName id={id} />} />
        ),
        Cause: causes.length > 0 && <FirstFew of={causeNames} show={(name) => name} />,
        Died: <TimeRange {...filter} />,
        Only: describeNarrowing(filter).join(", "),
      }}
    />
  );
}

function FirstFew({ of, show }: { of: string[]; show: (value: string) => ReactNode }) {
  return (
    <>
      {of.slice(0, MAX_NAMED).map((value) => (
        <div key={value}>{show(value)}</div>
      ))}
      {of.length > MAX_NAMED && <div>and {formatCount(of.length - MAX_NAMED)} more</div>}
    </>
  );
}

export function TimeRange({ since, until }: Pick<DeliveryFilter, "since" | "until">) {
  return (
    <>
      {since ? "from " : "at any time"}
      {since && <ExactTime at={since} />}
      {until && (since ? " to " : " up to ")}
      {until && <ExactTime at={until} />}
    </>
  );
}

/** The parts of a filter other than its destination, cause and time. */
export function describeNarrowing({ ids, tenant, eventType, eventId }: SelectionFilter): string[] {
  return [
    ids && `${pluralize(ids.length, "delivery", "deliveries")} picked by hand`,
    tenant && `tenant ${tenant}`,
    eventType && `type ${eventType}`,
    eventId && `event ${eventId}`,
  ].flatMap((part) => part || []);
}

export function describeCauseFilter({ reason, lastStatusCode }: SelectionFilter): string[] {
  const hadNoAnswer = lastStatusCode === null || lastStatusCode === "none";
  return [
    reason && (REASONS[reason] ?? reason).toLowerCase(),
    hadNoAnswer
      ? reason !== "expression" && "no answer"
      : lastStatusCode && `status ${lastStatusCode}`,
  ].flatMap((part) => part || []);
}
