import { Link } from "wouter";
import type { Client, Destination } from "../../src/client/index.ts";
import type { Status } from "../../src/model/status.ts";
import { useStaleness } from "../app/freshness.ts";
import { usePolledQuery, useStatus } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { pluralize, sum } from "../ui/format.ts";
import { Card } from "../ui/page.tsx";
import { Empty, Loading } from "../ui/states.tsx";
import {
  DeadLetterCause,
  MismatchedDefaults,
  SetAsideRows,
  TroubledDestination,
  TroubledSource,
} from "./attention-items.tsx";

const MAX_OF_EACH = 5;

/** What is in trouble now, then the commonest causes of dead letters. Each loads by itself. */
export function NeedsAttention() {
  const { api, isOperator } = useSession();
  const status = useStatus();
  const troubled = usePolledQuery(["troubled"], () => readWorst(api));
  const summary = usePolledQuery(["causes", {}], () => api.deliveries.deadLetterSummary());
  const sources = usePolledQuery(["troubled sources"], async () =>
    isOperator ? (await api.sources.list({ troubled: true, limit: MAX_OF_EACH })).data : [],
  );

  const outbox = status.data?.outbox;
  const items = [
    ...(troubled.data?.worst ?? []).map((destination) => (
      <TroubledDestination key={`destination ${destination.id}`} destination={destination} />
    )),
    ...(sources.data ?? []).map((source) => (
      <TroubledSource key={`source ${source.id}`} source={source} />
    )),
    ...(outbox?.setAside ? [<SetAsideRows key="outbox" outbox={outbox} />] : []),
    ...(status.data?.mismatchedDefaults ?? []).map((mismatch) => (
      <MismatchedDefaults key={mismatch.flag} mismatch={mismatch} />
    )),
    ...(summary.data ?? []).slice(0, MAX_OF_EACH).map((cause) => {
      const key = `${cause.destinationId} ${cause.reason} ${cause.lastStatusCode}`;
      return <DeadLetterCause key={key} cause={cause} />;
    }),
  ];
  const queries = [status, troubled, summary, sources];
  const more = troubled.data?.hasMore && <Link to="/destinations?show=troubled">See all</Link>;

  return (
    <Card title="Needs attention" actions={more} isFlush>
      {items.length > 0 ? (
        <ul className="items attention">{items}</ul>
      ) : (
        <NothingListed
          status={queries.every(({ isSuccess }) => isSuccess) ? status.data : undefined}
          hasFailed={queries.some(({ isError }) => isError)}
        />
      )}
    </Card>
  );
}

/** Whether the status alone tells of something for this card. */
export function hasTrouble({ destinations, sources, outbox, deadLetters }: Status): boolean {
  const { failing, degraded } = destinations;
  const counts = [failing, degraded, sources.refusing, sources.unrouted, outbox.setAside];
  return sum([...counts, ...Object.values(deadLetters)]) > 0;
}

/** Says "All is well" only on the word of answers that have all arrived, and are fresh. */
function NothingListed({ status, hasFailed }: { status?: Status; hasFailed: boolean }) {
  const isStale = useStaleness() !== null;
  if (hasFailed || isStale) {
    return <Empty title="Not known">The current state could not be read.</Empty>;
  }
  if (!status || hasTrouble(status)) return <Loading />;

  const { retrying, paused } = status.destinations;
  const isHeldBack = paused > 0 && status.backlog > 0;
  if (retrying === 0 && !isHeldBack) {
    return <Empty title="All is well">Nothing is failing, overdue or given up on.</Empty>;
  }
  return (
    <Empty title="Some deliveries are waiting">
      {retrying > 0 &&
        `${pluralize(retrying, "destination has", "destinations have")} a failed delivery to retry. `}
      {isHeldBack && `${pluralize(paused, "destination is", "destinations are")} paused. `}
      <Link to="/deliveries?status=pending">See what is waiting</Link>
    </Empty>
  );
}

/** The failing destinations come first, even if they are not on the first page of the troubled. */
async function readWorst({ destinations }: Client) {
  const limit = MAX_OF_EACH;
  const troubled = await destinations.list({ troubled: true, limit });
  const hasMore = troubled.nextCursor !== null;
  const failing = hasMore
    ? (await destinations.list({ health: "failing", limit })).data
    : troubled.data.filter(({ health }) => health.state === "failing");

  const isListed = ({ id }: Destination) => failing.some((each) => each.id === id);
  const others = troubled.data.filter((each) => !isListed(each));
  return { worst: [...failing, ...others].slice(0, limit), hasMore };
}
