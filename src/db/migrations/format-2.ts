import type { MigrationStep } from "./step.ts";

/**
 * A process of format 1 does not check the format after it has started. So every write that it can
 * make touches at least one of these tables, and fails once the table has a new name. The outbox is
 * not touched: applications go on writing to it.
 *
 * `lanes` is first because most transactions lock it first, which makes a deadlock unlikely.
 */
const RENAME_TABLES = `
  alter table lanes rename to destination_lanes;
  alter table queue rename to delivery_queue;
  alter table lines rename to ordering_groups;
  alter table happenings rename to alert_triggers;
  alter table marks rename to metadata;
  alter table sources rename to inbound_sources;
  alter table replays rename to bulk_replays;
  alter table counts rename to outcome_counts;
  alter table api_keys rename to access_keys;
  alter table portal_links rename to portal_tokens;
  alter table delivery_queue rename column line to ordering_group;
`;

export const FORMAT_2: MigrationStep[] = [
  { description: "Renaming tables, which stops processes of format 1", sql: () => RENAME_TABLES },
];
