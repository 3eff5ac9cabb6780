import { z } from "zod";
import { eventFilter } from "./event.ts";
import { anyId, dryRun } from "./fields.ts";

export const purgeInput = z.strictObject({
  filter: eventFilter
    .extend({ eventId: anyId.optional() })
    .refine(
      (filter) => Object.values(filter).some((value) => value !== undefined),
      "must not be empty; give eventId, tenant or until, for example",
    ),
  includeUndelivered: z
    .boolean()
    .default(false)
    .describe("Also erase events that have a pending delivery or a dead letter."),
  dryRun,
});

export const purgeSchema = z.object({
  events: z.int(),
  deliveries: z.int(),
  bytes: z.int().describe("Of their payloads."),
  kept: z.int().describe("Matching events that stay, because they are undelivered."),
});

export type PurgeInput = z.input<typeof purgeInput>;
export type PurgeFilter = z.output<typeof purgeInput>["filter"];
export type Purge = z.output<typeof purgeSchema>;

export const NOTHING_PURGED: Purge = { events: 0, deliveries: 0, bytes: 0, kept: 0 };

export function addPurges(a: Purge, b: Purge): Purge {
  return {
    events: a.events + b.events,
    deliveries: a.deliveries + b.deliveries,
    bytes: a.bytes + b.bytes,
    kept: a.kept + b.kept,
  };
}
