import type { z } from "zod";
import { channel, eventType } from "../../model/fields.ts";
import type { HistoryFilter } from "../../model/listing.ts";
import { pageQuery } from "./paging.ts";
import { flag, listInQuery, notOffered, time } from "./shapes/fields.ts";

/** The parameters that the lists of messages and of attempts share. */
export const historyQuery = pageQuery.extend({
  channel: channel.optional(),
  event_types: listInQuery(eventType).optional(),
  before: time.optional(),
  after: time.optional(),
  with_content: flag(true),
  expanded_statuses: flag(false),
  tag: notOffered("Tags are not stored. Filter by channel"),
});

export function toHistoryFilter(
  tenant: string,
  { channel, event_types: eventTypes, before, after }: z.output<typeof historyQuery>,
): HistoryFilter {
  const since = after && new Date(Date.parse(after) + 1).toISOString();
  return { tenant, channel, eventTypes, since, until: before };
}
