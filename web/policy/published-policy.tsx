import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import type { RetryPolicy } from "../../src/model/retry-policy.ts";
import { useSession } from "../app/session.ts";
import { Schedule } from "../charts/schedule.tsx";
import { ActionButton } from "../ui/action-button.tsx";
import { download } from "../ui/download.ts";
import { pluralize } from "../ui/format.ts";
import { Card, DescriptionList } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";

export function useRetryPolicy(id: string) {
  const { api } = useSession();
  return useQuery({ queryKey: ["policy", id], queryFn: () => api.destinations.retryPolicy(id) });
}

export function PublishedPolicy({ id }: { id: string }) {
  const { api, isAdmin } = useSession();
  const policy = useRetryPolicy(id);

  const actions = (
    <>
      <ActionButton
        label="Download"
        act={() => api.destinations.retryPolicyMarkdown(id)}
        onDone={(page) => download("retry-policy.md", page)}
      />
      {isAdmin && (
        <Link to={`/destinations/${id}/policy`} className="button">
          Edit policy
        </Link>
      )}
    </>
  );
  return (
    <Card title="Retry policy" actions={actions}>
      <Loaded query={policy}>{(data) => <PolicySummary policy={data} />}</Loaded>
    </Card>
  );
}

export function PolicySummary({ policy }: { policy: RetryPolicy }) {
  const { attempts, statuses, timeout, retry, breaker, limits } = policy;
  const retried = statuses
    .filter(({ verdict }) => verdict === "retried" || verdict === "retried-later")
    .map(({ from, to }) => (to - from === 99 ? `${from / 100}xx` : span(from, to)));
  const isAnyRejected = statuses.some(({ verdict }) => verdict === "rejected");

  return (
    <>
      <Schedule attempts={attempts} />
      <DescriptionList
        of={{
          "Rate limit": limits.perSecond === null ? "None" : `${limits.perSecond} a second`,
          "At once": pluralize(limits.concurrency, "request"),
          Timeout: timeout,
          "Time limit": retry.maxAge ? `Gives up after ${retry.maxAge}` : "None",
          Retried: attempts.length > 1 && `${retried.join(", ")}, and no answer`,
          "Not retried": isAnyRejected
            ? "Any other 4xx. A 410 also disables the destination."
            : "410, which also disables the destination.",
          Breaker: breaker
            ? `Opens after ${pluralize(breaker.failures, "failure")} in a row. Probes after ` +
              `${breaker.cooldown}, doubling up to ${breaker.maxCooldown}.`
            : "Off",
          Disabled:
            breaker &&
            (breaker.disableAfter
              ? `After an outage of ${breaker.disableAfter}`
              : "Never for an outage"),
        }}
      />
    </>
  );
}

function span(from: number, to: number): string {
  return from === to ? String(from) : `${from} to ${to}`;
}
