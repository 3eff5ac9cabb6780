import { useState } from "react";
import type { Delivery } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { DESTINATION, EVENT, WHEN } from "../deliveries/delivery-list.tsx";
import { describeCause } from "../deliveries/status.tsx";
import { Card } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { type Asking, BulkButtons } from "./bulk.tsx";

const CAUSE: Column<Delivery> = { title: "Cause", kind: "wide", cell: describeCause };

/** A list of dead letters with checkboxes. The selection is kept across pages. */
export function Letters({ filter, onAsk }: Asking) {
  const { api, canChange } = useSession();
  const [ids, setIds] = useState<string[]>([]);

  function checkbox(label: string, letters: Delivery[]) {
    const own = letters.map(({ id }) => id);
    const isChecked = own.every((id) => ids.includes(id));
    const others = ids.filter((id) => !own.includes(id));
    return (
      <input
        type="checkbox"
        aria-label={label}
        checked={isChecked}
        onChange={() => setIds(isChecked ? others : [...others, ...own])}
      />
    );
  }

  const selection = (letters: Delivery[]): Column<Delivery> => ({
    title: "Select",
    kind: "check",
    head: checkbox("Select this page", letters),
    cell: (letter) => checkbox(`Select ${letter.eventId}`, [letter]),
  });

  const actions = ids.length > 0 && (
    <BulkButtons
      filter={{ ids }}
      suffix={` ${ids.length} selected`}
      onAsk={(bulk) => onAsk({ ...bulk, onDone: () => setIds([]) })}
    />
  );

  return (
    <Card title="One by one" actions={actions} isFlush>
      <Paged
        name={["dead letters", filter]}
        read={(page) => api.deliveries.list({ ...filter, ...page, status: "dead" })}
        isHeld={ids.length > 0}
        empty={<Empty title="No dead letters to show" />}
      >
        {(letters) => (
          <Table
            items={letters}
            columns={[canChange && selection(letters), EVENT, DESTINATION, CAUSE, WHEN]}
            keyOf={({ id }) => id}
          />
        )}
      </Paged>
    </Card>
  );
}
