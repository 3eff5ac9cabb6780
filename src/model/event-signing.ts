import { z } from "zod";
import { SIGNING_SECRET } from "./signing-secret.ts";
import { url } from "./target-fields.ts";

export const eventSigningInput = z.strictObject({
  url: url.describe(
    "Where you will send it. Some providers sign that. The gateway never calls it.",
  ),
  secret: z
    .string()
    .trim()
    .regex(SIGNING_SECRET, 'must be "whsec_" and then base64')
    .describe("For `webhook-signature`. It is not stored."),
});

export const signedEventSchema = z.object({
  headers: z.record(z.string(), z.string()).describe("Send them with the event's payload."),
});

export type EventSigningInput = z.input<typeof eventSigningInput>;
export type SignedEvent = z.output<typeof signedEventSchema>;
