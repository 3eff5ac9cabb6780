import { useState } from "react";
import type { Attempt, DeliveryDetail } from "../../src/client/index.ts";
import { formatDuration } from "../../src/model/duration.ts";
import { pluralize } from "../ui/format.ts";
import { Badge } from "../ui/page.tsx";
import { ExactTime, Time } from "../ui/time.tsx";
import { describeCause } from "./status.tsx";

const LATEST_SHOWN = 10;

export function Timeline({ delivery }: { delivery: DeliveryDetail }) {
  const { attempts, waitingFor, status, createdAt, finishedAt } = delivery;
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? attempts : attempts.slice(-LATEST_SHOWN);
  const hidden = attempts.length - shown.length;

  return (
    <ol className="timeline">
      <li>
        <Heading title="Accepted" at={createdAt} />
      </li>
      {hidden > 0 && (
        <li>
          <button type="button" onClick={() => setShowsAll(true)}>
            Show {pluralize(hidden, "earlier attempt")}
          </button>
        </li>
      )}
      {shown.map((attempt) => (
        <Step key={attempt.number} attempt={attempt} isLast={attempt === attempts.at(-1)} />
      ))}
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
      {finishedAt && status === "cancelled" && (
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

function Step({ attempt, isLast }: { attempt: Attempt; isLast: boolean }) {
  const { number, statusCode, error, responseHeaders, responseBody } = attempt;
  const tone = statusCode !== null && statusCode < 300 ? "good" : "bad";
  const headers = Object.entries(responseHeaders ?? {}).map(([name, value]) => `${name}: ${value}`);

  return (
    <li className={tone}>
      <div className="row">
        <h3>Attempt {number}</h3>
        <Badge tone={tone}>{statusCode ?? error?.kind}</Badge>
        <span className="muted">{formatDuration(attempt.durationMs)}</span>
        <ExactTime at={attempt.startedAt} />
      </div>
      {error && <p className="muted">{error.message}</p>}
      <p>{attempt.decision}</p>
      {(headers.length > 0 || responseBody) && (
        <details open={isLast && tone === "bad"}>
          <summary>Response</summary>
          <pre>
            <span className="muted">{headers.join("\n")}</span>
            {responseBody && `${headers.length > 0 ? "\n\n" : ""}${responseBody}`}
          </pre>
        </details>
      )}
    </li>
  );
}
