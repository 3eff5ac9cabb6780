import { z } from "zod";
import { bulkFilter } from "./delivery.ts";
import { anyId, dryRun, timestamp } from "./fields.ts";
import { pageFields } from "./page.ts";

const status = z.enum(["running", "done", "cancelled"]);

const replayFilter = bulkFilter.extend({
  status: z
    .enum(["dead", "succeeded", "cancelled"], {
      error: "must be dead, succeeded or cancelled: only a finished delivery can be replayed",
    })
    .default("dead"),
});

export const replayInput = z.strictObject({
  filter: replayFilter,
  perSecond: z
    .number()
    .min(0.001)
    .max(1_000_000)
    .default(100)
    .describe("First attempts a second, over all of its destinations."),
  dryRun,
});

export const replayQuery = z.strictObject({ status: status.optional(), ...pageFields });

export const replaySchema = z.object({
  id: anyId,
  status,
  filter: z.record(z.string(), z.unknown()),
  perSecond: z.number(),
  total: z.int().describe("How many matched when it began."),
  replayed: z.int(),
  skipped: z
    .int()
    .describe("Matches that changed meanwhile, or whose destination is disabled or deleted."),
  error: z.string().nullable().describe("Why its last step failed. It keeps trying."),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});

export type ReplayInput = z.input<typeof replayInput>;
export type ReplayFilter = z.output<typeof replayFilter>;
export type Replay = z.output<typeof replaySchema>;
