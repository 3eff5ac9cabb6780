import { z } from "zod";
import { bulkFilter } from "./delivery.ts";
import { anyId, dryRun, instant, timestamp } from "./fields.ts";
import { pageFields } from "./page.ts";

const status = z.enum(["running", "done", "cancelled"]);

const replayFilter = bulkFilter.extend({
  status: z
    .enum(["dead", "succeeded", "cancelled"], {
      error: "must be dead, succeeded or cancelled: only a finished delivery can be replayed",
    })
    .default("dead"),
  acceptedSince: instant.optional().describe("Inclusive; of when the event was accepted."),
  acceptedUntil: instant.optional().describe("Exclusive; of the same time."),
});

const perSecond = z.number().min(0.001).max(1_000_000).default(100);

export const replayInput = z.strictObject({
  filter: replayFilter,
  perSecond: perSecond.describe("First attempts a second, over all of its destinations."),
  dryRun,
});

export const backfillInput = z
  .strictObject({
    since: instant.describe("Inclusive; of when the event was accepted."),
    until: instant.optional().describe("Exclusive. By default, now."),
    perSecond: perSecond.describe("First attempts a second."),
    dryRun,
  })
  .refine(({ since, until }) => !until || Date.parse(since) < Date.parse(until), {
    path: ["until"],
    error: "must be later than since",
  });

const skippedBy = z
  .object({
    disabled: z.int().describe("The destination is disabled."),
    deleted: z.int().describe("The destination was deleted."),
    changed: z.int().describe("It was sent, discarded or erased meanwhile, or no longer matches."),
    filtered: z.int().describe("The destination's filter is false of the event."),
    expired: z
      .int()
      .describe(
        "Retention deleted a delivery of the event, which may have been this destination's.",
      ),
  })
  .partial();

const pendingBy = z
  .object({
    paused: z.int().describe("The destination is paused."),
    breaker: z.int().describe("The destination's breaker is not closed."),
    retrying: z.int().describe("An attempt failed, and another will follow."),
  })
  .partial();

export const replayQuery = z.strictObject({ status: status.optional(), ...pageFields });

export const replaySchema = z.object({
  id: anyId,
  kind: z.enum(["replay", "backfill"]),
  status: status.describe("`done` once every match is queued or skipped. See `outcomes`."),
  filter: z
    .record(z.string(), z.unknown())
    .describe("What it selected. A backfill's has `destinationId`, `since` and `until`."),
  perSecond: z.number(),
  total: z.int().describe("How many matched when it began."),
  replayed: z.int(),
  skipped: z.int().describe("Matches that it did not send."),
  skippedBy: skippedBy.describe("`skipped` by reason. A reason with none is left out."),
  outcomes: z
    .object({ succeeded: z.int(), pending: z.int(), dead: z.int() })
    .describe("What became of `replayed`. One that was cancelled or erased is in none of these."),
  pendingBy: pendingBy.describe("Those of `outcomes.pending` that are held up, by reason."),
  error: z.string().nullable().describe("Why its last step failed. It keeps trying."),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});

export type ReplayInput = z.input<typeof replayInput>;
export type ReplayFilter = z.output<typeof replayFilter>;
export type Replay = z.output<typeof replaySchema>;
export type BackfillInput = z.input<typeof backfillInput>;

export interface BackfillFilter {
  destinationId: string;
  since: string;
  until?: string;
}
