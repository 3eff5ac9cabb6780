import type { Client, Replay } from "../../src/client/index.ts";
import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { formatCount } from "../ui/format.ts";
import { Badge, Card } from "../ui/page.tsx";
import { Time } from "../ui/time.tsx";

const STATUSES = {
  running: <Badge tone="warn">Running</Badge>,
  done: <Badge tone="good">Done</Badge>,
  cancelled: <Badge tone="plain">Cancelled</Badge>,
};

export function ReplayList() {
  const { api } = useSession();
  const { data: replays = [] } = usePolledQuery(["replays"], () => runningAndLatest(api));
  if (replays.length === 0) return null;

  return (
    <Card title="Replays" isFlush>
      <ul className="items">
        {replays.map((replay) => (
          <Progress key={replay.id} replay={replay} />
        ))}
      </ul>
    </Card>
  );
}

async function runningAndLatest({ replays }: Client): Promise<Replay[]> {
  const [latest, running] = await Promise.all([
    replays.list({ limit: 2 }),
    replays.list({ status: "running" }),
  ]);
  const older = running.data.filter(({ id }) => latest.data.every((other) => other.id !== id));
  return [...latest.data, ...older];
}

function Progress({ replay }: { replay: Replay }) {
  const { api, canChange } = useSession();
  const { id, status, total, replayed, skipped, error, createdAt } = replay;

  return (
    <li className="row">
      {error === null ? STATUSES[status] : <Badge tone="bad">Failing</Badge>}
      <p>
        {formatCount(replayed)} of {formatCount(total)} replayed
        {skipped > 0 && `, ${formatCount(skipped)} skipped`}
        {error !== null && `. It keeps trying after this error: ${error}`}
      </p>
      <progress aria-label="Replay progress" value={replayed + skipped} max={total || 1} />
      <span className="muted">
        Started <Time at={createdAt} />
      </span>
      {canChange && status === "running" && (
        <ActionButton label="Cancel replay" act={() => api.replays.cancel(id)} />
      )}
    </li>
  );
}
