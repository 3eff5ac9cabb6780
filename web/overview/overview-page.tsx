import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Status } from "../../src/model/status.ts";
import { useStaleness } from "../app/freshness.ts";
import { usePolledQuery, useStatus } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { Outcomes } from "../charts/outcomes.tsx";
import { formatCount, pluralize, sum } from "../ui/format.ts";
import { Page } from "../ui/page.tsx";
import { Loaded, Loading } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { FirstSteps } from "./first-steps.tsx";
import { hasTrouble, NeedsAttention } from "./needs-attention.tsx";

/** Each part loads by itself, so that one slow answer hides no other. */
export function OverviewPage() {
  const { api } = useSession();
  const status = useStatus();
  const newest = usePolledQuery(["newest delivery"], () => api.deliveries.list({ limit: 1 }));
  const isLate = useStaleness() !== null;

  if (newest.data?.data.length === 0) {
    return (
      <Page title="Overview">
        {status.data && hasTrouble(status.data) && <NeedsAttention />}
        <FirstSteps />
      </Page>
    );
  }
  return (
    <Page title="Overview">
      {newest.isPending && !isLate ? (
        <Loading />
      ) : (
        <>
          <Loaded query={status}>{(current) => <StatCards status={current} />}</Loaded>
          <NeedsAttention />
          <Outcomes />
        </>
      )}
    </Page>
  );
}

function StatCards({ status }: { status: Status }) {
  const { backlog, oldestDueAt, deadLetters, destinations } = status;
  const dead = sum(Object.values(deadLetters));

  return (
    <div className="figures">
      <StatCard name="Backlog" value={backlog} to="/deliveries?status=pending">
        {oldestDueAt ? (
          <>
            Oldest fell due <Time at={oldestDueAt} />
          </>
        ) : backlog > 0 ? (
          "In flight or waiting"
        ) : (
          "Nothing is waiting"
        )}
      </StatCard>
      <StatCard name="Dead letters" value={dead} to="/dead-letters">
        {dead > 0 ? "Kept for replay" : "Nothing was given up on"}
      </StatCard>
      <StatCard name="Failing" value={destinations.failing} to="/destinations?show=troubled">
        And {formatCount(destinations.degraded)} degraded, of{" "}
        {pluralize(destinations.total, "destination")}
      </StatCard>
      <StatCard name="Paused" value={destinations.paused} to="/destinations?show=paused">
        And {formatCount(destinations.disabled)} disabled
      </StatCard>
    </div>
  );
}

function StatCard(props: { name: string; value: number; to: string; children: ReactNode }) {
  return (
    <Link to={props.to} className="card figure">
      <span>{props.name}</span>
      <strong>{formatCount(props.value)}</strong>
      <small className="muted">{props.children}</small>
    </Link>
  );
}
