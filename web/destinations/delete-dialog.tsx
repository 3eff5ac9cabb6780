import { useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import type { Client, Destination } from "../../src/client/index.ts";
import { withFilters } from "../app/location.ts";
import { useStaticQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { type Closable, FormDialog } from "../ui/dialog.tsx";
import { pluralize, sum } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";
import { DestinationName } from "./destination-name.tsx";
import { nameOf } from "./labels.tsx";

export function DeleteDialog({ destination, onClose }: Closable & { destination: Destination }) {
  const { api, isAdmin } = useSession();
  const queries = useQueryClient();
  const [, navigate] = useLocation();
  const [shouldDiscard, setShouldDiscard] = useState(false);
  const { id, tenant } = destination;
  const counts = useStaticQuery(["undelivered", id], () => countUndelivered(api, destination));

  async function submit(): Promise<void> {
    await api.destinations.delete(id);
    if (shouldDiscard) {
      await api.jobs.create({ kind: "cancel", filter: { destinationId: id, tenant } });
    }
  }

  /** Going back must not show the page again, from the history or from the cache. */
  function leave(): void {
    navigate("/destinations", { replace: true });
    queries.removeQueries({ queryKey: ["destination", id] });
  }

  return (
    <FormDialog
      title={`Delete ${nameOf(destination)}?`}
      verb="Delete"
      isDangerous
      isReady={!counts.isPending}
      submit={submit}
      onDone={leave}
      onClose={onClose}
    >
      <p>
        <DestinationName id={id} /> gets no more events. Its history is kept. This cannot be undone.
      </p>
      <Loaded query={counts}>
        {({ backlog, deadLetters }) => (
          <>
            {backlog > 0 && (
              <p>
                {pluralize(backlog, "pending delivery", "pending deliveries")} will be cancelled.
              </p>
            )}
            {deadLetters > 0 && <DeadLetterWarning id={id} count={deadLetters} />}
            {deadLetters > 0 && isAdmin && (
              <label className="inline">
                <input
                  type="checkbox"
                  checked={shouldDiscard}
                  onChange={({ target }) => setShouldDiscard(target.checked)}
                />
                Discard its dead letters too
              </label>
            )}
          </>
        )}
      </Loaded>
    </FormDialog>
  );
}

function DeadLetterWarning({ id, count }: { id: string; count: number }) {
  return (
    <div className="notice warn">
      <p>
        It has <strong>{pluralize(count, "dead letter")}</strong>, which cannot be replayed once it
        is deleted.{" "}
        <Link to={withFilters("/dead-letters", { destinationId: id })}>Replay them first</Link>, or
        backfill the events to another destination later.
      </p>
    </div>
  );
}

async function countUndelivered(api: Client, { id, tenant }: Destination) {
  const [{ backlog }, causes] = await Promise.all([
    api.destinations.lane(id),
    api.deliveries.deadLetterSummary({ destinationId: id, tenant }),
  ]);
  return { backlog, deadLetters: sum(causes.map(({ count }) => count)) };
}
