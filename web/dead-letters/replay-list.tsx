import type { Client, Replay } from "../../src/client/index.ts";
import { describeOutcomes, explainShortfalls } from "../../src/model/replay-text.ts";
import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { DestinationLink } from "../destinations/labels.tsx";
import { ActionButton } from "../ui/action-button.tsx";
import { formatCount } from "../ui/format.ts";
import { Badge, Card } from "../ui/page.tsx";
import { Time } from "../ui/time.tsx";
import { statusOf } from "./replay-status.ts";
import {
  describeCauseFilter,
  describeNarrowing,
  type SelectionFilter,
  TimeRange,
} from "./selection.tsx";

const LATEST_READ = 10;
const FINISHED_SHOWN = 2;

const SUBJECTS = {
  dead: "dead letters",
  succeeded: "delivered events",
  cancelled: "cancelled deliveries",
  pending: "pending deliveries",
};

/** The replays and backfills that still have work, and the last few that have none. */
export function ReplayList({ destinationId }: { destinationId?: string }) {
  const { api } = useSession();
  const { data = [] } = usePolledQuery(["replays"], () => runningAndLatest(api));
  const replays = data
    .filter(({ filter }) => !destinationId || filter.destinationId === destinationId)
    .filter(
      ({ status, outcomes }, index) =>
        index < FINISHED_SHOWN || status === "running" || outcomes.pending > 0,
    );
  if (replays.length === 0) return null;

  return (
    <Card title="Replays" isFlush>
      <ul className="items">
        {replays.map((replay) => (
          <ReplayRow key={replay.id} replay={replay} />
        ))}
      </ul>
    </Card>
  );
}

async function runningAndLatest({ replays }: Client): Promise<Replay[]> {
  const [latest, running] = await Promise.all([
    replays.list({ limit: LATEST_READ }),
    replays.list({ status: "running" }),
  ]);
  const older = running.data.filter(({ id }) => latest.data.every((other) => other.id !== id));
  return [...latest.data, ...older];
}

function ReplayRow({ replay }: { replay: Replay }) {
  const { api, canChange } = useSession();
  const { id, kind, status, total, replayed, skipped, outcomes, error, createdAt } = replay;
  const [label, tone] = statusOf(replay);
  const results = describeOutcomes(replay);

  return (
    <li className="replay">
      <div className="row">
        <Badge tone={tone}>{label}</Badge>
        <p>
          {formatCount(replayed)} of {formatCount(total)}{" "}
          {kind === "replay" ? "replayed" : "queued"}
          {results && `: ${results}`}
        </p>
        {(status === "running" || outcomes.pending > 0) && (
          <progress
            aria-label="Replay progress"
            value={replayed + skipped - outcomes.pending}
            max={total || 1}
          />
        )}
        {canChange && status === "running" && (
          <ActionButton label={`Cancel ${kind}`} act={() => api.replays.cancel(id)} />
        )}
      </div>
      {error !== null && <p>It keeps trying after this error: {error}</p>}
      {explainShortfalls(replay).map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      <p className="muted">
        <Selected replay={replay} />. Started <Time at={createdAt} />.
      </p>
    </li>
  );
}

function Selected({ replay }: { replay: Replay }) {
  // The gateway validated the filter, and gives it back without a schema.
  const filter = replay.filter as SelectionFilter & {
    acceptedSince?: string;
    acceptedUntil?: string;
  };
  const { destinationId, status = "dead", ids, acceptedSince, acceptedUntil } = filter;
  const isByEvent = Boolean(acceptedSince || acceptedUntil);
  const details = [...describeCauseFilter(filter), ...describeNarrowing(filter)];

  return (
    <>
      {replay.kind === "backfill" ? "Backfill of missed events" : `Replay of ${SUBJECTS[status]}`}
      {destinationId ? " for " : !ids && " for every destination"}
      {destinationId && <DestinationLink id={destinationId} />}
      {details.length > 0 && ` (${details.join(", ")})`}
      {(filter.since || filter.until || !isByEvent) && (
        <>
          , <TimeRange {...filter} />
        </>
      )}
      {isByEvent && (
        <>
          , of events accepted <TimeRange since={acceptedSince} until={acceptedUntil} />
        </>
      )}
    </>
  );
}
