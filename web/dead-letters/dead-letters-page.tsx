import { useState } from "react";
import { useLive } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { DeliveryFilters, useDeliveryFilter } from "../deliveries/delivery-filters.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Bulk, BulkButtons, BulkDialog } from "./bulk.tsx";
import { Causes } from "./causes.tsx";
import { Letters } from "./letters.tsx";
import { Replays } from "./replays.tsx";

export function DeadLettersPage() {
  const { api } = useSession();
  const { status: _always, ...filter } = useDeliveryFilter();
  const summary = useLive(["causes", filter], () => api.deliveries.deadLetterSummary(filter));
  // The page holds this state, because the row that opened the dialog may disappear meanwhile.
  const [bulk, setBulk] = useState<Bulk | null>(null);
  const isFiltered = Object.keys(filter).length > 0;

  return (
    <Page
      title="Dead letters"
      lead="Deliveries that were given up on. Fix the cause, then replay them."
      actions={
        Boolean(summary.data?.length) && (
          <BulkButtons filter={filter} suffix={isFiltered ? " matching" : " all"} onAsk={setBulk} />
        )
      }
    >
      <DeliveryFilters hasStatus={false} />
      <Replays />
      <Loaded query={summary}>
        {(causes) =>
          causes.length === 0 ? (
            <div className="card">
              <Empty title={isFiltered ? "No dead letter matches" : "No dead letters"} />
            </div>
          ) : (
            <>
              <Causes causes={causes} filter={filter} onAsk={setBulk} />
              <Letters key={JSON.stringify(filter)} filter={filter} onAsk={setBulk} />
            </>
          )
        }
      </Loaded>
      {bulk && <BulkDialog bulk={bulk} onClose={() => setBulk(null)} />}
    </Page>
  );
}
