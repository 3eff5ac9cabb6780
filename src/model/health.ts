import { z } from "zod";
import { ERROR_KINDS } from "../policy/classification.ts";
import { HEALTH_STATES } from "../policy/health.ts";
import { timestamp } from "./fields.ts";

export const failureSchema = z.object({
  at: timestamp,
  statusCode: z.int().nullable(),
  errorKind: z.enum(ERROR_KINDS).nullable(),
  message: z.string().describe("One sentence for a person."),
});

export const destinationHealthSchema = z.object({
  state: z
    .enum(HEALTH_STATES)
    .describe(
      "`failing` if its last 3 attempts failed or its breaker is not closed. `degraded` if it " +
        "recently lost a delivery or failed a tenth of its attempts, hangs, is behind, or is disabled.",
    ),
  breaker: z.enum(["closed", "open", "half-open"]),
  heldUntil: timestamp.nullable(),
  failingSince: timestamp.nullable().describe("When the failures began. Null unless `failing`."),
  lastSuccessAt: timestamp.nullable(),
  lastFailure: failureSchema.nullable().describe("Kept after the destination recovers."),
  backlog: z.int().describe("Pending deliveries."),
});

export const sourceHealthSchema = z.object({
  state: z
    .enum(["healthy", "refusing", "unrouted"])
    .describe(
      "`refusing` if it refused its last 3 requests. `unrouted` if no destination subscribes to it.",
    ),
  refusingSince: timestamp.nullable(),
});

export type DestinationHealth = z.output<typeof destinationHealthSchema>;
export type SourceState = z.output<typeof sourceHealthSchema>["state"];
