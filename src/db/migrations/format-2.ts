import type { Ddl, MigrationStep } from "./step.ts";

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

function addBulkWork({ key, serialPrimaryKey }: Ddl): string {
  return `
    alter table destination_lanes add column extra_age_ms bigint not null default 0;
    create index lanes_deleted on destination_lanes (status_since) where status = 'deleted';

    create table backlog_updates (
      id ${serialPrimaryKey},
      lane_id bigint not null,
      change text not null
    );
    create index backlog_updates_by_lane on backlog_updates (lane_id, id);

    alter table bulk_replays add column failures integer not null default 0;
    alter table bulk_replays add column error text;

    create table bulk_jobs (
      id ${key} primary key,
      status text not null,
      input text not null,
      result text not null,
      cursor text not null,
      next_step_at bigint not null,
      failures integer not null,
      error text,
      created_at bigint not null,
      finished_at bigint
    );
    create index jobs_running on bulk_jobs (next_step_at) where status = 'running';
  `;
}

function addLargePayloads({ key, bytes }: Ddl): string {
  return `
    create table large_payloads (
      id ${key} primary key,
      event_id ${key} unique,
      created_at bigint not null
    );
    create index large_payloads_unattached on large_payloads (created_at) where event_id is null;

    create table payload_parts (
      payload_id ${key} not null,
      position integer not null,
      bytes ${bytes} not null,
      primary key (payload_id, position)
    );
  `;
}

const RANK_RETRIES = `
  alter table delivery_queue add column retry_rank integer not null default 1;
  create index queue_retries_by_rank on delivery_queue (lane_id, retry_rank, due_at)
    where stage = 'retry';
`;

const ADD_HEALTH = `
  alter table destination_lanes add column health text;
  alter table destination_lanes add column failing_since bigint;
  alter table destination_lanes add column degraded_until bigint not null default 0;
  alter table destination_lanes add column last_success_at bigint not null default 0;
  alter table destination_lanes add column stall_ms integer not null default 5000;

  alter table inbound_sources add column refusal_streak bigint not null default 0;
  alter table inbound_sources add column refusing_since bigint;
  alter table inbound_sources add column refusing_alert_at bigint not null default 0;
  alter table inbound_sources add column unrouted_alert_at bigint not null default 0;
  alter table inbound_sources add column rate_paid_until double precision not null default 0;
`;

function addDeliveryHistory({ key, narrow }: Ddl): string {
  return `
    alter table attempts add column request text;
    alter table attempts add column response_truncated text;

    create table delivery_actions (
      delivery_id ${key} not null,
      number integer not null,
      type text not null,
      actor text not null,
      scope text not null,
      replay_id text,
      at bigint not null,
      primary key (delivery_id, number)
    ) ${narrow};

    create table destination_changes (
      id ${key} primary key,
      destination_id ${key} not null,
      type text not null,
      actor text not null,
      target text,
      target_hash text,
      deliveries_before ${key} not null,
      at bigint not null
    );
    create index changes_by_destination on destination_changes (destination_id, at);
  `;
}

const INDEX_ORDERING_KEYS = `
  create index events_by_ordering_key on events (ordering_key, id) where ordering_key is not null;
`;

const ADD_LEASES_AHEAD = `
  alter table delivery_queue add column leased_by bigint not null default 0;
  alter table destination_lanes add column leased_ahead_until bigint not null default 0;
  alter table destination_lanes add column recalled_at bigint not null default 0;
`;

/** A replay that is running goes on selecting from its cursor. */
function addReplayItems({ key, narrow, churning }: Ddl): string {
  return `
    alter table bulk_replays add column kind text not null default 'replay';
    alter table bulk_replays add column phase text not null default 'ended';
    alter table bulk_replays add column skipped_by text not null default '{}';
    update bulk_replays set phase = 'selecting' where status = 'running';
    create index replays_with_steps on bulk_replays (next_step_at) where phase <> 'ended';

    create table replay_items (
      replay_id ${key} not null,
      event_id ${key} not null,
      destination_id ${key} not null,
      delivery_id text,
      lane_id bigint,
      ordering_group ${key},
      primary key (replay_id, event_id, destination_id)
    ) ${churning};
    create index replay_items_by_group on replay_items (ordering_group, event_id)
      where ordering_group is not null;

    create table replay_outcomes (
      replay_id ${key} not null,
      lane_id bigint not null,
      succeeded integer not null,
      dead integer not null,
      updated_at bigint not null,
      primary key (replay_id, lane_id)
    ) ${narrow};
    create index queue_by_replay on delivery_queue (replay_id) where replay_id is not null;

    alter table ordering_groups add column has_replays smallint not null default 0;
    alter table ordering_groups add column head_id text;
    alter table events add column is_direct smallint not null default 0;
  `;
}

/** A tenant is as old as the oldest thing of it that is still stored. */
function addTenants({ key, serialPrimaryKey }: Ddl): string {
  return `
    create table tenants (
      position ${serialPrimaryKey},
      name ${key} not null unique,
      display_name text not null default '',
      search_text text not null,
      metadata text not null default '{}',
      events_per_second integer,
      max_destinations integer,
      max_concurrency integer,
      retention text,
      retention_due_at bigint,
      rate_paid_until double precision not null default 0,
      is_erasing smallint not null default 0,
      created_at bigint not null
    );
    create index tenants_by_retention_due on tenants (retention_due_at)
      where retention_due_at is not null;

    insert into tenants (name, search_text, created_at)
    select tenant, lower(tenant), min(created_at) from (
      select tenant, created_at from destinations
      union all select tenant, created_at from inbound_sources
      union all select tenant, created_at from portal_tokens
      union all select tenant, created_at from events
        where id in (select min(id) from events group by tenant)
    ) as uses group by tenant order by 3;

    create table tenant_erasures (
      id ${key} primary key,
      stage text not null,
      cursor text not null,
      next_step_at bigint not null,
      failures integer not null,
      error text,
      created_at bigint not null
    );

    create index dead_letters_by_tenant on deliveries (tenant, id) where status = 'dead';
  `;
}

function addAuditLog({ key }: Ddl): string {
  return `
    alter table access_keys add column tenant ${key};
    alter table access_keys add column expires_at bigint;
    alter table access_keys add column last_used_at bigint;
    create index keys_by_tenant on access_keys (tenant, id) where tenant is not null;
    alter table bulk_replays add column is_by_key smallint not null default 0;
    alter table bulk_jobs add column tenant ${key};

    create table audit_entries (
      id ${key} primary key,
      at bigint not null,
      actor_kind text not null,
      actor_id ${key} not null,
      actor_name text,
      action ${key} not null,
      resource_id ${key},
      tenant ${key},
      is_operator_only smallint not null,
      changes text
    );
    create index audit_by_tenant on audit_entries (tenant, id);
    create index audit_by_actor on audit_entries (actor_id, id);
    create index audit_by_action on audit_entries (action, id);
    create index audit_by_resource on audit_entries (resource_id, id);
  `;
}

function addEventTypes({ key }: Ddl): string {
  return `
    create table event_types (
      name ${key} primary key,
      description text not null,
      json_schema text,
      example text,
      archived smallint not null,
      created_at bigint not null,
      updated_at bigint not null
    );
  `;
}

function addProcesses({ key }: Ddl): string {
  return `
    create table processes (
      id ${key} primary key,
      label text not null,
      defaults text not null,
      key_id text,
      previous_key_id text,
      seen_at bigint not null
    );
  `;
}

const ADD_CHANNELS_AND_FILTERS = `
  alter table events add column channels text;
  alter table destinations add column channels text;
  alter table destinations add column filter text;
`;

function addAliases({ key }: Ddl): string {
  return `
    alter table tenants add column alias ${key};
    alter table tenants add column updated_at bigint;
    create unique index tenants_by_alias on tenants (alias) where alias is not null;

    alter table destinations add column alias ${key};
    create unique index destinations_by_alias on destinations (tenant, alias)
      where alias is not null;

    alter table event_types add column metadata text not null default '{}';
  `;
}

const ADD_PAYLOAD_EXPIRY = `
  alter table events add column payload_expires_at bigint;
  create index events_by_payload_expiry on events (payload_expires_at) where payload_expires_at > 0;
`;

const ADD_TRACES = "alter table events add column trace text;";

export const FORMAT_2: MigrationStep[] = [
  { description: "Renaming tables, which stops processes of format 1", sql: () => RENAME_TABLES },
  { description: "Adding the tables for work that goes in steps", sql: addBulkWork },
  { description: "Adding the tables for large payloads", sql: addLargePayloads },
  { description: "Ranking retries", sql: () => RANK_RETRIES },
  { description: "Adding the columns for leasing ahead", sql: () => ADD_LEASES_AHEAD },
  { description: "Adding the history of requests and actions", sql: addDeliveryHistory },
  { description: "Indexing events by ordering key", sql: () => INDEX_ORDERING_KEYS },
  { description: "Adding the health of destinations and sources", sql: () => ADD_HEALTH },
  { description: "Adding backfills, and the outcomes of replays", sql: addReplayItems },
  { description: "Listing the tenants", sql: addTenants },
  { description: "Adding tenants' keys and the audit log", sql: addAuditLog },
  { description: "Adding the catalogue of event types", sql: addEventTypes },
  { description: "Adding the list of running processes", sql: addProcesses },
  { description: "Adding channels and filters", sql: () => ADD_CHANNELS_AND_FILTERS },
  { description: "Adding the traces of events", sql: () => ADD_TRACES },
  { description: "Adding aliases, and the metadata of event types", sql: addAliases },
  { description: "Adding the expiry of payloads", sql: () => ADD_PAYLOAD_EXPIRY },
];
