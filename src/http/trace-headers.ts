import { z } from "zod";

export const traceHeaders = {
  traceparent: z
    .string()
    .optional()
    .describe("W3C Trace Context. Each attempt has the same trace."),
  tracestate: z.string().optional().describe("Passed on with `traceparent`."),
};
