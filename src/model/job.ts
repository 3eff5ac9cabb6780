import { z } from "zod";
import { bulkCancelInput, totalSchema } from "./delivery.ts";
import { anyId, timestamp } from "./fields.ts";
import { pageFields } from "./page.ts";
import { purgeInput, purgeSchema } from "./purge.ts";

const status = z.enum(["running", "done", "cancelled"]);

export const jobInput = z.discriminatedUnion(
  "kind",
  [
    purgeInput.extend({ kind: z.literal("purge") }),
    bulkCancelInput.extend({ kind: z.literal("cancel") }),
  ],
  { error: ({ code }) => (code === "invalid_union" ? "must be purge or cancel" : undefined) },
);

export const jobQuery = z.strictObject({ status: status.optional(), ...pageFields });

const jobFields = z.object({
  id: anyId,
  status,
  filter: z.record(z.string(), z.unknown()),
  dryRun: z.boolean(),
  error: z.string().nullable().describe("Why its last step failed. It keeps trying."),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});

const SO_FAR = "The counts so far.";

export const jobSchema = z.discriminatedUnion("kind", [
  jobFields.extend({
    kind: z.literal("purge"),
    includeUndelivered: z.boolean(),
    result: purgeSchema.describe(SO_FAR),
  }),
  jobFields.extend({ kind: z.literal("cancel"), result: totalSchema.describe(SO_FAR) }),
]);

export type JobInput = z.input<typeof jobInput>;
export type JobRequest = z.output<typeof jobInput>;
export type Job = z.output<typeof jobSchema>;
export type JobResult = Job["result"];
