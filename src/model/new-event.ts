import type { z } from "zod";
import { isFormType } from "./content-type.ts";
import { parseDuration } from "./duration.ts";
import { ReknockError } from "./errors.ts";
import type { eventInput, NewEvent, Payload } from "./event.ts";
import { firstCharacter, scanJson } from "./json/scanner.ts";
import { formatSize } from "./size.ts";
import type { Steps } from "./steps.ts";
import { DEFAULT_TENANT } from "./topics.ts";
import { encodeTrace } from "./trace-context.ts";

const JSON_TYPE = /^application\/([\w.+-]+\+)?json\s*(;|$)/i;

/** Builds the event. Its payload has yet to pass `checkPayload`. */
export function toNewEvent(input: z.output<typeof eventInput>): NewEvent {
  const payload = {
    bytes: typeof input.body === "string" ? Buffer.from(input.body) : input.body,
    contentType: input.contentType,
    contentEncoding: input.contentEncoding ?? null,
  };

  return {
    tenant: input.tenant ?? DEFAULT_TENANT,
    source: "api",
    type: input.type,
    payload,
    orderingKey: input.orderingKey ?? null,
    destinationId: input.destinationId ?? null,
    idempotencyKey: input.idempotencyKey ?? null,
    channels: input.channels,
    trace: encodeTrace(input),
    payloadRetentionMs: input.payloadRetention ? parseDuration(input.payloadRetention) : undefined,
  };
}

/**
 * Refuses a payload that is too large, or whose content type is clearly wrong. `subject` names the
 * payload in error messages.
 */
export function* checkPayload(payload: Payload, maxBytes: number, subject: string): Steps<void> {
  const { bytes, contentType, contentEncoding } = payload;
  if (bytes.length > maxBytes) throw payloadTooLarge(subject, maxBytes);
  if (!contentType || (contentEncoding && contentEncoding.toLowerCase() !== "identity")) return;

  if (JSON_TYPE.test(contentType)) {
    const problem = yield* scanJson(bytes);
    if (problem === null) return;
    throw new ReknockError(
      "invalid_payload",
      `${subject} is labelled as JSON but is not valid JSON in UTF-8 (${problem}). ` +
        "Correct it, or give its real content type.",
    );
  }

  if (isFormType(contentType) && (yield* isJsonDocument(bytes))) {
    throw new ReknockError(
      "invalid_payload",
      `${subject} is JSON but is labelled as a form, as a bare curl -d does. ` +
        "Send it with Content-Type: application/json.",
    );
  }
}

export function payloadTooLarge(subject: string, maxBytes: number): ReknockError {
  return new ReknockError(
    "too_large",
    `${subject} is larger than the limit of ${formatSize(maxBytes)}. ` +
      "Send less, or raise --max-payload.",
  );
}

function* isJsonDocument(bytes: Uint8Array): Steps<boolean> {
  return (yield* scanJson(bytes)) === null && "{[".includes(firstCharacter(bytes));
}
