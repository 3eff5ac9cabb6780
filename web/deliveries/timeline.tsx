import { useState } from "react";
import type { DeliveryDetail } from "../../src/client/index.ts";
import type { DeliveryAction } from "../../src/model/delivery.ts";
import { describeAction, inOrderOfTime } from "../../src/model/history-text.ts";
import { pluralize } from "../ui/format.ts";
import { ExactTime, Time } from "../ui/time.tsx";
import { AttemptEntry } from "./attempt.tsx";
import { describeCause } from "./status.tsx";

const LATEST_SHOWN = 10;

export function Timeline({ delivery }: { delivery: DeliveryDetail }) {
  const { attempts, actions, eventId, waitingFor, status, createdAt, finishedAt } = delivery;
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? attempts : attempts.slice(-LATEST_SHOWN);
  const hidden = attempts.length - shown.length;
  // A delivery that was cancelled before actions were kept has no action that says so.
  const hasCancelAction = actions.some(({ type }) => type === "cancel" || type === "discard");

  return (
    <ol className="timeline">
      {actions[0]?.type !== "send" && (
        <li>
          <Heading title="Accepted" at={createdAt} />
        </li>
      )}
      {hidden > 0 && (
        <li>
          <button type="button" onClick={() => setShowsAll(true)}>
            Show {pluralize(hidden, "earlier attempt")}
          </button>
        </li>
      )}
      {inOrderOfTime(shown, actions).map((entry) =>
        "at" in entry ? (
          <ActionEntry key={`action ${actions.indexOf(entry)}`} action={entry} />
        ) : (
          <AttemptEntry
            key={entry.number}
            attempt={entry}
            eventId={eventId}
            isLast={entry === attempts.at(-1)}
          />
        ),
      )}
      {waitingFor && (
        <li className="warn waiting">
          <div className="row">
            <h3>Waiting</h3>
            {waitingFor.until && (
              <span className="muted">
                {waitingFor.kind === "breaker" ? "next probe" : "ends"}{" "}
                <Time at={waitingFor.until} isDeadline />
              </span>
            )}
          </div>
          <p>{waitingFor.message}</p>
        </li>
      )}
      {finishedAt && status === "dead" && (
        <li className="bad">
          <Heading title="Became a dead letter" at={finishedAt} />
          <p>{describeCause(delivery)}. A replay starts it again with fresh attempts.</p>
        </li>
      )}
      {finishedAt && status === "cancelled" && !hasCancelAction && (
        <li>
          <Heading title="Cancelled" at={finishedAt} />
        </li>
      )}
    </ol>
  );
}

function Heading({ title, at }: { title: string; at: string }) {
  return (
    <div className="row">
      <h3>{title}</h3>
      <ExactTime at={at} />
    </div>
  );
}

function ActionEntry({ action }: { action: DeliveryAction }) {
  const { title, detail } = describeAction(action);
  return (
    <li>
      <Heading title={title} at={action.at} />
      <p>
        {detail} {action.replayId && <code className="muted">{action.replayId}</code>}
      </p>
    </li>
  );
}
