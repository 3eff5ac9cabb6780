import { loadExpressions } from "../expressions/load.ts";
import type { Transform } from "../model/expression.ts";
import type { ClaimedEvent } from "../operations/dispatch/claimed-events.ts";
import { OutboundError } from "./network-errors.ts";

/** The event with a new payload. A provider's headers are left out: they describe the old one. */
export async function transformEvent(
  { inbound, ...event }: ClaimedEvent,
  transform: Transform,
): Promise<ClaimedEvent> {
  const { applyTransform, EventVariables } = await loadExpressions();
  const variables = new EventVariables({ ...event, headers: inbound?.headers });
  const result = await applyTransform(transform, variables);
  if (result.kind === "failed") throw new OutboundError("expression", result.cause);

  const { bytes, contentType, contentEncoding } = result.payload;
  return { ...event, payload: bytes, size: bytes.length, contentType, contentEncoding };
}
