import { z } from "zod";
import { anyId, contentHeader, jsonObject, text } from "./fields.ts";
import { MEGABYTE } from "./size.ts";

/** An expression that reads `body` fails on a larger payload. */
export const MAX_EXPRESSION_PAYLOAD_BYTES = MEGABYTE;

const expression = text(10_000).refine((source) => source.trim() !== "", "must not be empty");

export const filter = expression.describe(
  "A CEL expression over `body`, `headers` and `event`. Only events for which it is true are sent.",
);

export const transform = z.strictObject({
  body: expression.describe("A CEL expression. Text is sent as it is, and anything else as JSON."),
  contentType: contentHeader.optional().describe("By default JSON, or plain text for text."),
});

export const previewInput = z
  .strictObject({
    filter: filter.nullish(),
    transform: transform.nullish(),
    eventId: anyId.optional().describe("A stored event to try them on."),
    body: z
      .union([z.string(), jsonObject("1MB")], {
        error: "must be a payload as text, or a JSON object",
      })
      .optional()
      .describe("Or a payload: as text, which keeps large numbers exact, or as an object."),
  })
  .refine(({ eventId, body }) => (eventId === undefined) !== (body === undefined), {
    error: "must have either eventId or body",
  });

export const previewSchema = z.object({
  matches: z.boolean().describe("Whether the filter lets the event through. True with no filter."),
  body: z.string().nullable().describe("The transform's result. Null with none, or if it failed."),
  error: z.string().nullable().describe("Why an expression is not valid, or failed on this event."),
  missingField: z.string().optional().describe("The field whose absence made `matches` false."),
});

export type Transform = z.output<typeof transform>;
export type PreviewInput = z.input<typeof previewInput>;
export type Preview = z.output<typeof previewSchema>;

/** An event, as far as a filter or a transform needs it. */
export interface ExpressionInput {
  id: string;
  type: string;
  tenant: string;
  source: string;
  createdAt: number;
  contentEncoding: string | null;
  size: number;
  /** It may be empty if `size` is over `MAX_EXPRESSION_PAYLOAD_BYTES`. */
  payload: Uint8Array;
  /** Those of an inbound request. */
  headers: Record<string, string> | undefined;
}
