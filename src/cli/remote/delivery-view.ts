import type { Attempt, Delivery, DeliveryDetail } from "../../client/index.ts";
import { formatDuration } from "../../model/duration.ts";
import { type Columns, excerpt, facts, moment } from "./format.ts";

export const DELIVERY_COLUMNS: Columns<Delivery> = {
  Id: ({ id }) => id,
  Time: ({ finishedAt, createdAt }) => moment(finishedAt ?? createdAt),
  Type: ({ eventType }) => excerpt(eventType, 40),
  Destination: ({ destinationId }) => destinationId,
  Status: statusOf,
  Answer: ({ lastStatusCode }) => lastStatusCode,
  Attempts: ({ attemptCount }) => attemptCount,
};

export function statusOf({ status, reason }: Delivery): string {
  return status === "dead" ? `dead (${reason})` : status;
}

export function describeDelivery(delivery: DeliveryDetail): string[] {
  const heading = facts({
    Id: delivery.id,
    Status: statusOf(delivery),
    Waiting: delivery.waitingFor?.message ?? null,
    "Next attempt": moment(delivery.nextAttemptAt),
    Event: `${delivery.eventId} (${delivery.eventType})`,
    Destination: delivery.destinationId,
    Tenant: delivery.tenant,
    Created: moment(delivery.createdAt),
    Finished: moment(delivery.finishedAt),
  });
  return [...heading, ...delivery.attempts.flatMap(describeAttempt)];
}

/** The attempt's error if it has one, and otherwise the receiver's response body. */
export function saidIn({ error, responseBody }: Attempt): string {
  return error ? `${error.kind}: ${error.message}` : (responseBody ?? "");
}

function describeAttempt(attempt: Attempt): string[] {
  const { number, startedAt, durationMs, statusCode, responseHeaders } = attempt;
  const outcome = `${statusCode ?? "no answer"} after ${formatDuration(durationMs)}`;
  const location = responseHeaders?.location;
  const said = saidIn(attempt).trim().replaceAll("\t", "  ");

  // Prefix each line, so that the receiver's text cannot be mistaken for this command's output.
  const quoted = said ? said.split(/\r?\n/).map((line) => `  | ${line}`) : [];
  return [
    "",
    `Attempt ${number} at ${moment(startedAt)}: ${outcome}`,
    ...(location ? [`  Location: ${location}`] : []),
    ...quoted,
    `  ${attempt.decision}`,
  ];
}
