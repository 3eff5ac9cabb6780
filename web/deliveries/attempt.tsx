import type { Attempt } from "../../src/client/index.ts";
import { formatDuration } from "../../src/model/duration.ts";
import { TRUNCATION_NOTES } from "../../src/model/history-text.ts";
import { endsBeforeRequest } from "../../src/policy/classification.ts";
import { formatHeaders } from "../ui/header-lines.ts";
import { Badge } from "../ui/page.tsx";
import { TextBlock } from "../ui/text-block.tsx";
import { ExactTime } from "../ui/time.tsx";
import { Verbatim } from "../ui/verbatim.tsx";
import { CopyAsCurl } from "./copy-as-curl.tsx";

interface Props {
  attempt: Attempt;
  eventId: string;
  isLast: boolean;
}

/** One attempt in a timeline: its outcome, the request as it was sent, and the response. */
export function AttemptEntry({ attempt, eventId, isLast }: Props) {
  const { number, statusCode, error, request, responseBody, responseTruncated } = attempt;
  const tone = statusCode !== null && statusCode < 300 ? "good" : "bad";
  const headers = formatHeaders(attempt.responseHeaders);

  return (
    <li className={tone}>
      <div className="row">
        <h3>Attempt {number}</h3>
        <Badge tone={tone}>{statusCode ?? error?.kind}</Badge>
        <span className="muted">{formatDuration(attempt.durationMs)}</span>
        <ExactTime at={attempt.startedAt} />
      </div>
      {request ? (
        <code className="muted">
          POST <Verbatim text={request.url} />
        </code>
      ) : (
        !endsBeforeRequest(error?.kind) && (
          <p className="muted">This attempt is from before requests were kept.</p>
        )
      )}
      {error && <p className="muted">{error.message}</p>}
      <p>{attempt.decision}</p>
      {responseTruncated && <p className="muted">{TRUNCATION_NOTES[responseTruncated]}</p>}
      {request && (
        <details>
          <summary>Request</summary>
          <div className="stack">
            <pre>
              <Verbatim text={formatHeaders(request.headers)} />
            </pre>
            {request.body !== undefined && <TransformedBody body={request.body} />}
            <CopyAsCurl request={request} eventId={eventId} />
          </div>
        </details>
      )}
      {(headers || responseBody) && (
        <details open={isLast && tone === "bad"}>
          <summary>Response</summary>
          <pre>
            <span className="muted">
              <Verbatim text={headers} />
            </span>
            {headers && responseBody && "\n\n"}
            <Verbatim text={responseBody ?? ""} />
          </pre>
        </details>
      )}
    </li>
  );
}

function TransformedBody({ body }: { body: string | null }) {
  if (body === null) {
    return (
      <p className="muted">
        A transform made the body. It cannot be shown: it is over 64 KB, the transform has changed
        since, or the payload was erased.
      </p>
    );
  }
  return (
    <div>
      <p className="muted">The transform made {body ? "this body:" : "an empty body."}</p>
      {body && <TextBlock text={body} />}
    </div>
  );
}
