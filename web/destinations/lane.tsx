import type { Destination } from "../../src/client/index.ts";
import type { LaneReport } from "../../src/model/status.ts";
import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { formatCount } from "../ui/format.ts";
import { DescriptionList, type Tone } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";

export function useLane(id: string) {
  const { api } = useSession();
  return usePolledQuery(["lane", id], () => api.destinations.lane(id));
}

/** What the destination is doing now, and why. */
export function Lane({ destination }: { destination: Destination }) {
  const { api, isAdmin } = useSession();
  const { id, status } = destination;

  return (
    <Loaded query={useLane(id)}>
      {(lane) => (
        <section className="card lane" aria-label="Lane">
          <div className={`notice ${toneOf(destination, lane)}`}>
            <p>
              {lane.message}
              {lane.pausedBy === "admin" && !isAdmin && " Only the operator can lift this pause."}
            </p>
            {isAdmin && status === "active" && lane.backlog > 0 && (
              <ActionButton label="Retry now" act={() => api.destinations.retry(id)} />
            )}
          </div>
          <DescriptionList
            isStacked
            of={{
              Backlog: formatCount(lane.backlog),
              "In flight": `${lane.inFlight} of ${lane.window}`,
              Pace: lane.pace === null ? "Unlimited" : `${Number(lane.pace.toFixed(1))} a second`,
              "Last delivered": lane.lastSuccessAt ? <Time at={lane.lastSuccessAt} /> : "Never",
              "Next probe": lane.nextProbeAt && <Time at={lane.nextProbeAt} isDeadline />,
              "Hold ends": lane.heldUntil && <Time at={lane.heldUntil} isDeadline />,
              "Disabled if still down": lane.disablesAt && <Time at={lane.disablesAt} isDeadline />,
            }}
          />
        </section>
      )}
    </Loaded>
  );
}

function toneOf({ status }: Destination, { breaker, heldUntil }: LaneReport): Tone {
  if (status === "disabled" || breaker !== "closed") return "bad";
  return status === "paused" || heldUntil ? "warn" : "plain";
}
