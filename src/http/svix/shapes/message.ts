import { z } from "zod";
import type { Event, EventInput } from "../../../model/event.ts";
import { channels, eventType, line } from "../../../model/fields.ts";
import { timeOfId } from "../../../model/ids.ts";
import { formatTime } from "../../../model/time.ts";
import { applicationIn } from "./application.ts";
import { notOffered } from "./fields.ts";

/** The SDKs' `messageInRaw` puts a payload that is not JSON here. */
const rawParameters = z.object({
  rawPayload: z.union([z.string(), z.instanceof(Uint8Array)]).optional(),
  headers: z.object({ "content-type": z.string().optional() }).nullish(),
});

export const messageIn = z.object({
  eventType,
  /** The bytes of the field's JSON. */
  payload: z.instanceof(Uint8Array, { error: "is required" }),
  eventId: line(255).nullish(),
  channels: channels.nullish(),
  payloadRetentionPeriod: z.int().min(1).max(36_500).nullish(),
  payloadRetentionHours: z.int().min(1).max(876_000).nullish(),
  application: applicationIn.nullish(),
  transformationsParams: rawParameters.nullish(),
  deliverAt: notOffered("Create the message when it is due"),
});

export type MessageIn = z.output<typeof messageIn>;

export function toEventInput(tenant: string, message: MessageIn): EventInput {
  const { rawPayload, headers } = message.transformationsParams ?? {};
  return {
    tenant,
    type: message.eventType,
    body: rawPayload ?? message.payload,
    contentType: headers?.["content-type"],
    idempotencyKey: message.eventId ?? undefined,
    channels: message.channels?.length ? message.channels : undefined,
    payloadRetention: retentionOf(message),
  };
}

/** Some SDKs send a period whether or not it was set, so hours replace it. */
function retentionOf({ payloadRetentionHours: hours, payloadRetentionPeriod: days }: MessageIn) {
  if (hours) return `${hours}h`;
  return days ? `${days}d` : undefined;
}

export type MessageSource = Pick<Event, "id" | "type" | "idempotencyKey"> & {
  channels?: string[] | null;
};

/** The timestamp is the one in the id, which is all that the receipt of a repeated request has. */
export function toMessage({ id, type, idempotencyKey, channels }: MessageSource, payload: unknown) {
  return {
    id,
    eventType: type,
    eventId: idempotencyKey,
    channels: channels?.length ? channels : null,
    payload,
    timestamp: formatTime(timeOfId(id)),
  };
}
