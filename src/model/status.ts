import { z } from "zod";
import { DEAD_REASONS } from "../policy/decision.ts";
import { duration, instant, timestamp } from "./fields.ts";
import { destinationHealthSchema } from "./health.ts";

export const statusSchema = z.object({
  backlog: z.int().describe("Pending deliveries."),
  oldestDueAt: timestamp
    .nullable()
    .describe("Since when a delivery has been due and unsent, paused destinations aside."),
  deadLetters: z.record(z.enum(DEAD_REASONS), z.int()).describe("By reason."),
  destinations: z.object({
    total: z.int(),
    paused: z.int(),
    disabled: z.int(),
    openBreakers: z.int().describe("Open or half-open, among the active."),
    failing: z.int().describe("Those whose `health.state` is `failing`."),
    degraded: z.int().describe("Those whose `health.state` is `degraded`."),
    retrying: z.int().describe("Those with a delivery that failed and waits for a retry."),
  }),
  sources: z
    .object({ refusing: z.int(), unrouted: z.int() })
    .describe("How many are in each `health.state`. Always 0 for a portal."),
  outbox: z
    .object({ setAside: z.int(), lastProblem: z.string().nullable() })
    .describe("The rows that could not become events. Always 0 for a tenant."),
  mismatchedDefaults: z
    .array(
      z.object({
        flag: z.enum(["--destination-defaults", "--tenant-defaults"]),
        variants: z.array(z.object({ value: z.string(), processes: z.array(z.string()) })),
      }),
    )
    .describe("The defaults on which running processes disagree. Always empty for a tenant."),
  keyRotation: z
    .object({
      state: z.enum(["waiting", "moving", "done"]).describe("Once `done`, the old key may go."),
      waitingFor: z.array(z.string()).describe("The running processes that lack the new key."),
    })
    .nullable()
    .describe("Null unless the encryption key is being changed. Always null for a tenant."),
  time: timestamp.describe("By the database's clock."),
});

export const laneSchema = z.object({
  ...destinationHealthSchema.shape,
  troubledSince: timestamp.nullable().describe("Since when it is failing or degraded."),
  trouble: z.string().nullable().describe("Why it is failing or degraded, in plain words."),
  message: z.string().describe("What the destination is doing and why, in plain words."),
  outageSince: timestamp.nullable(),
  nextProbeAt: timestamp.nullable().describe("The earliest. A probe needs a delivery to carry."),
  disablesAt: timestamp.nullable(),
  pausedBy: z.enum(["admin", "portal"]).nullable(),
  window: z.int().describe("How many requests may be in flight."),
  pace: z.number().nullable().describe("The learned requests a second. Null is unlimited."),
  inFlight: z.int(),
});

export const countQuery = z.strictObject({
  since: instant.optional().describe("An hour before `until` when left out."),
  until: instant.optional().describe("Now when left out."),
  step: duration("1m", "1d").default("1m").describe("A whole number of minutes."),
});

export const countsSchema = z.object({
  data: z
    .array(
      z.object({
        at: timestamp.describe("The start of the step."),
        succeeded: z.int(),
        retried: z.int().describe("Attempts that failed and were to be retried."),
        dead: z.int(),
      }),
    )
    .describe("Oldest first, with no gaps."),
});

export type Status = z.output<typeof statusSchema>;
export type LaneReport = z.output<typeof laneSchema>;
export type CountQuery = z.input<typeof countQuery>;
export type Counts = z.output<typeof countsSchema>;
export type OutcomeCounts = Omit<Counts["data"][number], "at">;
