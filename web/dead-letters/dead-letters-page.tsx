import { Fragment } from "react";
import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { DeliveryFilters, useDeliveryFilter } from "../deliveries/delivery-filters.tsx";
import { useDialog } from "../ui/dialog.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type BulkAction, BulkButtons, BulkDialog } from "./bulk-actions.tsx";
import { CauseTable } from "./cause-table.tsx";
import { DeadLetterList } from "./dead-letter-list.tsx";
import { ReplayList } from "./replay-list.tsx";

export function DeadLettersPage() {
  const { api } = useSession();
  const { status: _always, ...filter } = useDeliveryFilter();
  const summary = usePolledQuery(["causes", filter], () =>
    api.deliveries.deadLetterSummary(filter),
  );
  // The page holds this state, because the row that opened the dialog may disappear meanwhile.
  const bulk = useDialog<BulkAction>();
  const isFiltered = Object.keys(filter).length > 0;

  return (
    <Page
      title="Dead letters"
      lead="Deliveries that were given up on. Fix the cause, then replay them."
      actions={
        Boolean(summary.data?.length) && (
          <BulkButtons
            filter={filter}
            suffix={isFiltered ? " matching" : " all"}
            onBulkAction={bulk.open}
          />
        )
      }
    >
      <DeliveryFilters hasStatus={false} />
      <ReplayList />
      <Loaded query={summary}>
        {(causes) =>
          causes.length === 0 ? (
            <div className="card">
              <Empty title={isFiltered ? "No dead letter matches" : "No dead letters"} />
            </div>
          ) : (
            <Fragment key={JSON.stringify(filter)}>
              <CauseTable causes={causes} filter={filter} onBulkAction={bulk.open} />
              <DeadLetterList filter={filter} onBulkAction={bulk.open} />
            </Fragment>
          )
        }
      </Loaded>
      {bulk.subject && <BulkDialog bulk={bulk.subject} onClose={bulk.close} />}
    </Page>
  );
}
