import { useState } from "react";
import { Link } from "wouter";
import type { Cause } from "../../src/model/delivery.ts";
import { withFilters } from "../app/location.ts";
import { describeCause } from "../deliveries/status.tsx";
import { DestinationLink } from "../destinations/labels.tsx";
import { formatCount } from "../ui/format.ts";
import { Card } from "../ui/page.tsx";
import { type Columns, Table } from "../ui/table.tsx";
import { type BulkActionProps, BulkButtons } from "./bulk-actions.tsx";

const PAGE_SIZE = 10;

export function CauseTable({
  causes,
  filter,
  onBulkAction,
}: BulkActionProps & { causes: Cause[] }) {
  const [shown, setShown] = useState(PAGE_SIZE);
  const rows = useSteadyOrder(causes);

  const columns: Columns<Cause> = [
    {
      title: "Cause",
      cell: (cause) => (
        <>
          <DestinationLink id={cause.destinationId} />
          <Link to={pathOf(cause)} className="muted">
            {describeCause(cause)}
          </Link>
        </>
      ),
    },
    { title: "Count", kind: "number", cell: ({ count }) => <strong>{formatCount(count)}</strong> },
    {
      title: "Actions",
      kind: "actions",
      cell: ({ count: _count, ...cause }) => (
        <div className="row end">
          <BulkButtons filter={{ ...filter, ...cause }} onBulkAction={onBulkAction} />
        </div>
      ),
    },
  ];

  return (
    <Card title="By cause" isFlush>
      <Table items={rows.slice(0, shown)} columns={columns} keyOf={pathOf} />
      {causes.length > shown && (
        <footer className="pager row end">
          <span className="muted">
            {shown} of {formatCount(causes.length)}
          </span>
          <button type="button" onClick={() => setShown(shown + PAGE_SIZE)}>
            Show more
          </button>
        </footer>
      )}
    </Card>
  );
}

/**
 * Keeps each group in the place where it first appeared, and adds new ones at the end. Sorting by
 * the changing counts would move another group's Discard under the pointer.
 */
function useSteadyOrder(causes: Cause[]): Cause[] {
  const [order, setOrder] = useState<string[]>([]);
  const byPath = new Map(causes.map((cause) => [pathOf(cause), cause]));
  const extended = [...new Set([...order, ...byPath.keys()])];
  if (extended.length > order.length) setOrder(extended);

  return extended.flatMap((path) => byPath.get(path) ?? []);
}

function pathOf({ destinationId, reason, lastStatusCode }: Cause): string {
  const filters = { destinationId, reason, lastStatusCode: String(lastStatusCode ?? "none") };
  return withFilters("/dead-letters", filters);
}
