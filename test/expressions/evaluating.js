import { applyFilter, applyTransform, EventVariables } from "../../src/expressions/expressions.ts";

export function variablesOf(body = "{}", fields = {}) {
  const payload = Buffer.from(body);
  return new EventVariables({
    id: "evt_1",
    type: "invoice.paid",
    tenant: "acme",
    source: "api",
    createdAt: Date.parse("2030-01-31T09:00:00Z"),
    contentEncoding: null,
    size: payload.length,
    payload,
    ...fields,
  });
}

export const filter = (source, ...event) => applyFilter(source, variablesOf(...event));

/** The text that a transform makes, or the cause of its failure. */
export async function transform(body, ...event) {
  const result = await applyTransform({ body }, variablesOf(...event));
  return result.cause ?? Buffer.from(result.payload.bytes).toString();
}
