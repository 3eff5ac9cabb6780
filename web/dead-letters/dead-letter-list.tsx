import { useState } from "react";
import type { Delivery } from "../../src/client/index.ts";
import type { Cause } from "../../src/model/delivery.ts";
import { useSession } from "../app/session.ts";
import { DESTINATION, EVENT, WHEN } from "../deliveries/delivery-list.tsx";
import { describeCause } from "../deliveries/status.tsx";
import { Card } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { type BulkActionProps, BulkButtons } from "./bulk-actions.tsx";

const CAUSE: Column<Delivery> = { title: "Cause", kind: "wide", cell: describeCause };

function causeOf({ destinationId, reason, lastStatusCode }: Delivery): Cause[] {
  return reason ? [{ destinationId, reason, lastStatusCode, count: 1 }] : [];
}

/** A list of dead letters with checkboxes. The selection is kept across pages. */
export function DeadLetterList({ filter, onBulkAction }: BulkActionProps) {
  const { api, canChange } = useSession();
  const [selected, setSelected] = useState<Delivery[]>([]);
  const ids = selected.map(({ id }) => id);

  function checkbox(label: string, deadLetters: Delivery[]) {
    const ownIds = deadLetters.map(({ id }) => id);
    const isChecked = ownIds.every((id) => ids.includes(id));
    const others = selected.filter(({ id }) => !ownIds.includes(id));
    return (
      <input
        type="checkbox"
        aria-label={label}
        checked={isChecked}
        onChange={() => setSelected(isChecked ? others : [...others, ...deadLetters])}
      />
    );
  }

  const selection = (deadLetters: Delivery[]): Column<Delivery> => ({
    title: "Select",
    kind: "check",
    head: checkbox("Select this page", deadLetters),
    cell: (deadLetter) => checkbox(`Select ${deadLetter.eventId}`, [deadLetter]),
  });

  const actions = ids.length > 0 && (
    <BulkButtons
      filter={{ ids }}
      suffix={` ${ids.length} selected`}
      onBulkAction={(bulk) =>
        onBulkAction({ ...bulk, causes: selected.flatMap(causeOf), onDone: () => setSelected([]) })
      }
    />
  );

  return (
    <Card title="One by one" actions={actions} isFlush>
      <Paged
        name={["dead letters", filter]}
        read={(page) => api.deliveries.list({ ...filter, ...page, status: "dead" })}
        isPaused={ids.length > 0}
        empty={<Empty title="No dead letters to show" />}
      >
        {(deadLetters) => (
          <Table
            items={deadLetters}
            columns={[canChange && selection(deadLetters), EVENT, DESTINATION, CAUSE, WHEN]}
            keyOf={({ id }) => id}
          />
        )}
      </Paged>
    </Card>
  );
}
