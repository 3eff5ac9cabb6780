import type { z } from "zod";
import { messageOf, printable, ReknockError } from "./errors.ts";
import type { eventInput, NewEvent, Payload } from "./event.ts";
import { formatSize } from "./size.ts";
import { DEFAULT_TENANT } from "./topics.ts";

const JSON_TYPE = /^application\/([\w.+-]+\+)?json\s*(;|$)/i;
const FORM_TYPE = /^application\/x-www-form-urlencoded\s*(;|$)/i;

const decoder = new TextDecoder();

/** Checks the payload and builds the event. `subject` names the payload in error messages. */
export function toNewEvent(
  input: z.output<typeof eventInput>,
  maxPayload: number,
  subject: string,
): NewEvent {
  const payload = {
    bytes: typeof input.body === "string" ? Buffer.from(input.body) : input.body,
    contentType: input.contentType,
    contentEncoding: input.contentEncoding ?? null,
  };
  checkPayload(payload, maxPayload, subject);

  return {
    tenant: input.tenant ?? DEFAULT_TENANT,
    source: "api",
    type: input.type,
    payload,
    orderingKey: input.orderingKey ?? null,
    destinationId: input.destinationId ?? null,
    idempotencyKey: input.idempotencyKey ?? null,
  };
}

/** Refuses a payload that is too large, or whose content type is clearly wrong. */
function checkPayload(payload: Payload, maxBytes: number, subject: string): void {
  const { bytes, contentType, contentEncoding } = payload;
  if (bytes.length > maxBytes) throw payloadTooLarge(subject, maxBytes);
  if (!contentType || (contentEncoding && contentEncoding.toLowerCase() !== "identity")) return;

  if (JSON_TYPE.test(contentType)) {
    const problem = jsonProblem(decoder.decode(bytes));
    if (problem === null) return;
    throw new ReknockError(
      "invalid_payload",
      `${subject} is labelled as JSON but is not valid JSON in UTF-8 (${problem}). ` +
        "Correct it, or give its real content type.",
    );
  }

  if (FORM_TYPE.test(contentType) && isJsonDocument(decoder.decode(bytes))) {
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

function isJsonDocument(text: string): boolean {
  return /^\s*[{[]/.test(text) && jsonProblem(text) === null;
}

function jsonProblem(text: string): string | null {
  try {
    JSON.parse(text);
    return null;
  } catch (error) {
    return printable(messageOf(error));
  }
}
