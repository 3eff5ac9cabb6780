import { Link } from "wouter";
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
              <LaneMessage lane={lane} />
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
              Pace: <Pace destination={destination} learned={lane.pace} />,
              "Last delivered": lane.lastSuccessAt ? <Time at={lane.lastSuccessAt} /> : "Never",
              "Last failure": lane.lastFailure && <Time at={lane.lastFailure.at} />,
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

/** What is wrong and since when, if anything is, and then what the destination is doing about it. */
export function LaneMessage({ lane }: { lane: LaneReport }) {
  const { state, trouble, troubledSince, message } = lane;
  if (!troubledSince) return message;

  const addsNothing =
    message === trouble || (state === "failing" && message === "The last request failed.");
  return (
    <>
      Since <Time at={troubledSince} />: {trouble} {!addsNothing && message}
    </>
  );
}

/** The lower of the pace that the lane has learned and the destination's rate limit. */
function Pace({ destination, learned }: { destination: Destination; learned: number | null }) {
  const { isAdmin } = useSession();
  const limit = destination.limits.perSecond;
  const pace = Math.min(learned ?? Infinity, limit ?? Infinity);
  const shown =
    pace === limit ? `${limit} a second (rate limit)` : `${Number(pace.toPrecision(3))} a second`;

  return (
    <>
      {pace === Infinity ? "Unlimited" : shown}{" "}
      {isAdmin && (
        <Link to={`/destinations/${destination.id}/policy`}>
          {limit === null ? "Set a rate limit" : "Change"}
        </Link>
      )}
    </>
  );
}

function toneOf({ status }: Destination, { state, heldUntil }: LaneReport): Tone {
  if (status === "disabled" || state === "failing") return "bad";
  return status === "paused" || state === "degraded" || heldUntil ? "warn" : "plain";
}
