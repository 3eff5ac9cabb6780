import { usePolledQuery } from "../app/queries.ts";
import { GATEWAY_URL, useSession } from "../app/session.ts";
import { DestinationDialog } from "../destinations/destination-dialog.tsx";
import { DestinationLink } from "../destinations/labels.tsx";
import { TestButton } from "../destinations/test-event.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Card } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";

/** The getting-started steps that the overview shows until there is a delivery. */
export function FirstSteps() {
  const { api, canChange, isAdmin } = useSession();
  const newest = usePolledQuery(["newest destination"], () => api.destinations.list({ limit: 1 }));
  const destination = newest.data?.data[0];
  if (!canChange) return <Empty title="Nothing has been delivered yet" />;

  const command = [
    `curl "${GATEWAY_URL}/v1/events?type=invoice.paid&tenant=${destination?.tenant ?? "default"}"`,
    '-H "Authorization: Bearer $KEY"',
    `-H "Content-Type: application/json" -d '{"invoice":42}'`,
  ].join(" \\\n  ");

  return (
    <Card title="Deliver your first event">
      <ol className="steps">
        <li className={destination && "done"}>
          <h3>Add a destination</h3>
          <p className="muted">The URL that is to receive webhooks.</p>
          {destination ? (
            <DestinationLink id={destination.id} />
          ) : (
            <DialogButton label="New destination" className="primary">
              {(close) => <DestinationDialog onClose={close} />}
            </DialogButton>
          )}
        </li>
        <li>
          <h3>Send it a test</h3>
          <p className="muted">You will see each attempt, and what the receiver answered.</p>
          {destination && <TestButton id={destination.id} className="primary" />}
        </li>
        {isAdmin && (
          <li>
            <h3>Send events from your application</h3>
            <p className="muted">The body of the request is the payload.</p>
            <Copyable text={command} />
          </li>
        )}
      </ol>
    </Card>
  );
}
