import { useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import type { Source } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { DestinationDialog } from "../destinations/destination-dialog.tsx";
import { DestinationLink } from "../destinations/labels.tsx";
import { DialogButton } from "../ui/dialog.tsx";

const MAX_SHOWN = 5;

/** The destinations that get a source's events, and the way to add one. */
export function SourceDestinations({ source }: { source: Source }) {
  const { api, isAdmin } = useSession();
  const [, navigate] = useLocation();
  const { id, tenant } = source;
  const { data: page } = useQuery({
    queryKey: ["destinations of", id],
    queryFn: () => api.destinations.list({ tenant, source: id, limit: MAX_SHOWN }),
  });
  const hasNone = page?.data.length === 0;

  return (
    <div className="row">
      <span className="muted">{hasNone ? "No destination gets its events." : "Goes to"}</span>
      {page?.data.map((destination) => (
        <DestinationLink key={destination.id} id={destination.id} />
      ))}
      {page?.nextCursor && <span className="muted">and others</span>}
      {isAdmin && (
        <DialogButton label="Add a destination" className={hasNone ? "primary" : undefined}>
          {(close) => (
            <DestinationDialog
              source={source}
              onClose={close}
              onCreated={(created) => navigate(`/destinations/${created.id}`)}
            />
          )}
        </DialogButton>
      )}
    </div>
  );
}
