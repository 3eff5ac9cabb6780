import type { Attempt, Delivery, DeliveryDetail } from "../../client/index.ts";
import { formatDuration } from "../../model/duration.ts";
import { type Columns, formatFields, formatTimestamp, truncate } from "./format.ts";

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
  return [...heading, ...delivery.attempts.flatMap(describeAttempt)];
}

/** The attempt's error if it has one, and otherwise the receiver's response body. */
export function responseTextOf({ error, responseBody }: Attempt): string {
  return error ? `${error.kind}: ${error.message}` : (responseBody ?? "");
}

function describeAttempt(attempt: Attempt): string[] {
  const { number, startedAt, durationMs, statusCode, responseHeaders } = attempt;
  const outcome = `${statusCode ?? "no answer"} after ${formatDuration(durationMs)}`;
  const location = responseHeaders?.location;
  const responseText = responseTextOf(attempt).trim().replaceAll("\t", "  ");

  // Prefix each line, so that the receiver's text cannot be mistaken for this command's output.
  const quoted = responseText ? responseText.split(/\r?\n/).map((line) => `  | ${line}`) : [];
  return [
    "",
    `Attempt ${number} at ${formatTimestamp(startedAt)}: ${outcome}`,
    ...(location ? [`  Location: ${location}`] : []),
    ...quoted,
    `  ${attempt.decision}`,
  ];
}
