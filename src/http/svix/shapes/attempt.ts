import { z } from "zod";
import type { Attempt, Delivery, DeliveryDetail } from "../../../model/delivery.ts";
import { integerOrText } from "../../../model/fields.ts";
import type { Progress } from "../../../model/listing.ts";

/** Svix's statuses, each at the index that is its number. */
const STATUSES = [
  { progress: "succeeded", text: "success" },
  { progress: "untried", text: "pending" },
  { progress: "dead", text: "fail" },
  { progress: "retrying", text: "sending" },
  { progress: "cancelled", text: "canceled" },
] as const;

const TRIGGER = { scheduled: 0, manual: 1 } as const;

export const statusFilter = integerOrText(0, STATUSES.length - 1).transform(
  (status) => STATUSES[status]?.progress,
);

export const statusCodeClass = z.enum(["0", "100", "200", "300", "400", "500"]).transform(Number);

function toStatus(wanted: Progress) {
  const status = STATUSES.findIndex(({ progress }) => progress === wanted);
  return { status, statusText: STATUSES[status]?.text };
}

/** An SDK that does not ask for `expanded_statuses` cannot parse "canceled", and gets "fail". */
export function toDeliveryState(delivery: Delivery, isExpanded: boolean) {
  return { ...toStatus(progressOf(delivery, isExpanded)), nextAttempt: delivery.nextAttemptAt };
}

function progressOf({ status, attemptCount }: Delivery, isExpanded: boolean): Progress {
  if (status === "pending") return attemptCount === 0 ? "untried" : "retrying";
  return status === "cancelled" && !isExpanded ? "dead" : status;
}

export function toStats(counts: Record<Progress, number>) {
  return Object.fromEntries(STATUSES.map(({ progress, text }) => [text, counts[progress]]));
}

/** An attempt has no id of its own, so Svix's is made of its delivery's id and its number. */
export function parseAttemptId(id: string): { deliveryId: string; number: number } | null {
  const [, delivery, number] = /^atmpt_([0-9a-z]{1,60})_(\d{1,9})$/.exec(id) ?? [];
  return delivery ? { deliveryId: `dlv_${delivery}`, number: Number(number) } : null;
}

export function toAttempt(delivery: DeliveryDetail, attempt: Attempt, withContent: boolean) {
  const { number, statusCode, request, responseBody, error } = attempt;
  const hasSucceeded = statusCode !== null && statusCode >= 200 && statusCode < 300;
  return {
    id: `${delivery.id.replace(/^dlv/, "atmpt")}_${number}`,
    msgId: delivery.eventId,
    endpointId: delivery.destinationId,
    url: request?.url ?? "",
    ...toStatus(hasSucceeded ? "succeeded" : "dead"),
    response: withContent ? (responseBody ?? error?.message ?? "") : "",
    responseStatusCode: statusCode ?? 0,
    responseDurationMs: attempt.durationMs,
    triggerType: isAskedFor(delivery, attempt) ? TRIGGER.manual : TRIGGER.scheduled,
    timestamp: attempt.startedAt,
  };
}

/** Whether a caller acted on the delivery between the attempt before and this one. */
function isAskedFor(
  { attempts, actions }: DeliveryDetail,
  { number, startedAt }: Attempt,
): boolean {
  const since = attempts.findLast((earlier) => earlier.number < number)?.startedAt ?? "";
  return actions.some(({ at }) => at > since && at <= startedAt);
}
