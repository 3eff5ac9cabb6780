import type { Attempt, Delivery, DeliveryDetail } from "../../../client/index.ts";
import type { DeliveryAction } from "../../../model/delivery.ts";
import { formatDuration } from "../../../model/duration.ts";
import { describeAction, inOrderOfTime, TRUNCATION_NOTES } from "../../../model/history-text.ts";
import { endsBeforeRequest } from "../../../policy/classification.ts";
import { type Columns, formatFields, formatTimestamp, truncate } from "../format.ts";

const MAX_BODY_LENGTH = 500;

export const DELIVERY_COLUMNS: Columns<Delivery> = {
  Id: ({ id }) => id,
  Time: ({ finishedAt, createdAt }) => formatTimestamp(finishedAt ?? createdAt),
  Type: ({ eventType }) => truncate(eventType, 40),
  Destination: ({ destinationId }) => destinationId,
  Status: statusOf,
  Answer: ({ lastStatusCode }) => lastStatusCode,
  Attempts: ({ attemptCount }) => attemptCount,
};

export function statusOf({ status, reason }: Delivery): string {
  return status === "dead" ? `dead (${reason})` : status;
}

export function describeDelivery(delivery: DeliveryDetail): string[] {
  const heading = formatFields({
    Id: delivery.id,
    Status: statusOf(delivery),
    Waiting: delivery.waitingFor?.message ?? null,
    "Next attempt": formatTimestamp(delivery.nextAttemptAt),
    Event: `${delivery.eventId} (${delivery.eventType})`,
    Destination: delivery.destinationId,
    Tenant: delivery.tenant,
    Created: formatTimestamp(delivery.createdAt),
    Finished: formatTimestamp(delivery.finishedAt),
  });
  // A gateway of an older version answers with no actions.
  const history = inOrderOfTime(delivery.attempts, delivery.actions ?? []).flatMap((entry) =>
    "at" in entry ? actionLines(entry) : describeAttempt(entry),
  );
  return [...heading, ...history];
}

function actionLines(action: DeliveryAction): string[] {
  const { title, detail } = describeAction(action);
  const replay = action.replayId ? ` (${action.replayId})` : "";
  return ["", `${title} at ${formatTimestamp(action.at)}${replay}`, `  ${detail}`];
}

/** The attempt's error if it has one, and otherwise the receiver's response body. */
export function responseTextOf({ error, responseBody }: Attempt): string {
  return error ? `${error.kind}: ${error.message}` : (responseBody ?? "");
}

function describeAttempt(attempt: Attempt): string[] {
  const { number, startedAt, durationMs, statusCode, responseHeaders } = attempt;
  const outcome = endsBeforeRequest(attempt.error?.kind)
    ? "no request"
    : `${statusCode ?? "no answer"} after ${formatDuration(durationMs)}`;
  const body = attempt.request?.body;
  const location = responseHeaders?.location;
  const responseText = responseTextOf(attempt).trim().replaceAll("\t", "  ");

  // Prefix each line, so that the receiver's text cannot be mistaken for this command's output.
  const quoted = responseText ? responseText.split(/\r?\n/).map((line) => `  | ${line}`) : [];
  return [
    "",
    `Attempt ${number} at ${formatTimestamp(startedAt)}: ${outcome}`,
    ...(attempt.request ? [`  POST ${attempt.request.url}`] : []),
    ...(body ? [`  Transformed body: ${truncate(body, MAX_BODY_LENGTH)}`] : []),
    ...(location ? [`  Location: ${location}`] : []),
    ...quoted,
    ...(attempt.responseTruncated ? [`  ${TRUNCATION_NOTES[attempt.responseTruncated]}`] : []),
    `  ${attempt.decision}`,
  ];
}
