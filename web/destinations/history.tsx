import type { Transition } from "../../src/model/destination.ts";
import { Card } from "../ui/page.tsx";
import { Time } from "../ui/time.tsx";

const MAX_SHOWN = 6;

export function History({ transitions }: { transitions: Transition[] }) {
  return (
    <Card title="History" isFlush>
      <ul className="items">
        {withoutProbes(transitions)
          .slice(0, MAX_SHOWN)
          .map(({ id, message, at }) => (
            <li key={id}>
              <p>{message}</p>
              <small className="muted">
                <Time at={at} />
              </small>
            </li>
          ))}
      </ul>
    </Card>
  );
}

/**
 * Drops an outage's probes, except the latest, because they would push the start of the outage off
 * the list. `transitions` is newest first.
 */
function withoutProbes(transitions: Transition[]): Transition[] {
  const changes = transitions.filter(({ type }) => type !== "breaker-half-opened");
  const isFailedProbe = (index: number) =>
    changes[index]?.type === "breaker-opened" && changes[index + 1]?.type === "breaker-opened";

  return changes.filter((_, index) => index === 0 || !isFailedProbe(index));
}
