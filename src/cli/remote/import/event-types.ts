import { eventTypeIn, toCatalogueFields } from "../../../http/svix/shapes/event-type.ts";
import { changedFields } from "../../../http/svix/shapes/patches.ts";
import type { EventType } from "../../../model/event-type.ts";
import { parse } from "../../../model/validation.ts";
import { type ImportContext, isEmptyPatch, labelOf } from "./context.ts";

export async function copyEventTypes({ svix, client, report, isDryRun }: ImportContext) {
  const existing = new Map<string, EventType>();
  for await (const type of client.eventTypes.iterate()) existing.set(type.name, type);

  const everything = { include_archived: "true", with_content: "true" };
  for await (const page of svix.pages("/event-type", everything)) {
    for (const item of page) {
      await report.record("eventTypes", labelOf(item), async (note) => {
        const input = parse(eventTypeIn, item);
        const before = existing.get(input.name) ?? null;
        const fields = toCatalogueFields(input, before);
        if (input.featureFlags?.length || input.featureFlag) {
          note(
            "Its feature flags hide nothing here: every portal shows it, unless it is archived.",
          );
        }

        if (before && isEmptyPatch(changedFields(before, fields))) return "unchanged";
        if (!isDryRun) await client.eventTypes.put(input.name, fields);
        return before ? "updated" : "created";
      });
    }
  }
}
