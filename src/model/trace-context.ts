// W3C Trace Context (https://www.w3.org/TR/trace-context/). An event keeps its context as one text:
// the `traceparent`, then a space and the `tracestate` if there is one.

export interface TraceHeaders {
  traceparent?: string | undefined;
  tracestate?: string | undefined;
}

/** A version after 00 may have more fields. Version ff and ids of zeros are invalid. */
const TRACEPARENT =
  /^(?!ff)([\da-f]{2})-((?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2})(-.*)?$/;
const TRACEPARENT_LENGTH = 55;

/** 512 characters is what the standard asks every system to pass on. */
const TRACESTATE = /^[\t\x20-\x7e]{1,512}$/;

/** What is malformed is left out, as the standard says: a fault in tracing never refuses an event. */
export function encodeTrace({ traceparent, tracestate }: TraceHeaders): string | undefined {
  if (!traceparent) return undefined;

  const [, version, ids, more] = TRACEPARENT.exec(traceparent.trim().toLowerCase()) ?? [];
  if (!ids || (version === "00" && more)) return undefined;

  const state = tracestate?.trim() ?? "";
  return TRACESTATE.test(state) ? `00-${ids} ${state}` : `00-${ids}`;
}

/** The headers that carry an encoded context. */
export function decodeTrace(trace: string): { traceparent: string; tracestate?: string } {
  const traceparent = trace.slice(0, TRACEPARENT_LENGTH);
  const tracestate = trace.slice(TRACEPARENT_LENGTH + 1);
  return tracestate ? { traceparent, tracestate } : { traceparent };
}
