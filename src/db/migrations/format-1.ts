import type { Ddl, MigrationStep } from "./step.ts";

// Format 1 has been released, so this file never changes. `../tables.ts` has the current names.

export const FORMAT_1: MigrationStep[] = [
  { description: "Creating the tables", sql: createTables },
];

function createTables({ key, bytes, serialPrimaryKey, narrow, churning }: Ddl): string {
  return `
    create table lanes (
      id ${serialPrimaryKey},
      status text not null,
      status_since bigint not null,
      paused_by text,
      state text not null,
      breaker text not null,
      blocked_until bigint not null,
      disables_at bigint
    );
    create index lanes_in_outage on lanes (disables_at) where disables_at is not null;

    create table destinations (
      id ${key} primary key,
      lane_id bigint not null unique,
      tenant ${key} not null,
      config text not null,
      target text not null,
      api_only smallint not null,
      search_text text not null,
      version integer not null,
      created_at bigint not null,
      updated_at bigint not null
    );
    create index destinations_by_tenant on destinations (tenant, lane_id);

    create table subscriptions (
      topic ${key} not null,
      lane_id bigint not null,
      primary key (topic, lane_id)
    ) ${narrow};
    create index subscriptions_by_lane on subscriptions (lane_id);

    create table transitions (
      id ${key} not null,
      lane_id bigint not null,
      type text not null,
      message text not null,
      at bigint not null,
      primary key (lane_id, id)
    ) ${narrow};
    create index transitions_by_time on transitions (at);

    create table sources (
      id ${key} primary key,
      position ${key} not null unique,
      tenant ${key} not null,
      config text not null,
      keyring text,
      version integer not null,
      refusals bigint not null,
      last_refusal text,
      last_refusal_at bigint,
      created_at bigint not null,
      updated_at bigint not null
    );

    create table events (
      id ${key} primary key,
      tenant ${key} not null,
      source ${key} not null,
      type ${key} not null,
      content_type text,
      content_encoding text,
      ordering_key text,
      idempotency_key ${key},
      size integer not null,
      deliveries integer not null,
      created_at bigint not null,
      query text,
      headers text,
      payload ${bytes} not null
    );
    create index events_by_tenant on events (tenant, id);
    create index events_by_type on events (type, id);
    create index events_by_source on events (source, id) where source <> 'api';
    create index events_by_idempotency_key on events (idempotency_key, id)
      where idempotency_key is not null;
    create index events_unrouted on events (id) where deliveries = 0;

    create table idempotency_keys (
      id ${key} primary key,
      fingerprint text not null,
      event_id text not null,
      deliveries integer not null,
      expires_at bigint not null
    ) ${narrow};
    create index idempotency_keys_by_expiry on idempotency_keys (expires_at);

    create table deliveries (
      id ${key} primary key,
      event_id ${key} not null,
      event_type ${key} not null,
      destination_id ${key} not null,
      tenant ${key} not null,
      api_only smallint not null,
      status ${key} not null,
      reason text,
      attempt_count integer not null,
      last_status_code integer,
      created_at bigint not null,
      finished_at bigint
    ) ${narrow};
    create index deliveries_by_event on deliveries (event_id);
    create index deliveries_by_destination on deliveries (destination_id, id);
    create index deliveries_by_tenant on deliveries (tenant, id);
    create index deliveries_by_status on deliveries (status, id);
    create index deliveries_by_type on deliveries (event_type, id);
    create index deliveries_by_reason on deliveries (reason, id) where reason is not null;
    create index deliveries_by_status_code on deliveries (last_status_code, id)
      where last_status_code <> 200;
    create index deliveries_finished_late on deliveries (finished_at, id)
      where finished_at > created_at + 60000;
    create index dead_letters on deliveries
      (destination_id, id, reason, last_status_code, tenant, event_type, finished_at)
      where status = 'dead';

    create table attempts (
      delivery_id ${key} not null,
      number integer not null,
      started_at bigint not null,
      duration_ms integer not null,
      status_code integer,
      error_kind text,
      error_message text,
      response_headers text,
      response_body text,
      decision text not null,
      primary key (delivery_id, number)
    );

    create table queue (
      delivery_id ${key} primary key,
      lane_id bigint not null,
      event_id text not null,
      size integer not null,
      stage ${key} not null,
      due_at bigint not null,
      run_started_at bigint not null,
      attempts integer not null,
      attempts_before_run integer not null,
      last_wait_ms bigint,
      not_before bigint not null,
      first_failed_at bigint,
      leased_at bigint,
      lease_token integer,
      cancelled smallint not null,
      replay_id text,
      line ${key},
      position bigint
    ) ${churning};
    create index queue_by_due_time on queue (lane_id, stage, due_at, delivery_id);
    create index queue_retries_by_age on queue (lane_id, run_started_at) where stage = 'retry';
    create index queue_by_line on queue (line, position) where line is not null;

    create table lines (
      id ${key} primary key,
      last_position bigint not null
    ) ${churning};

    create table replays (
      id ${key} primary key,
      status text not null,
      tenant ${key},
      filter text not null,
      per_second double precision not null,
      total integer not null,
      replayed integer not null,
      skipped integer not null,
      cursor text not null,
      next_step_at bigint not null,
      bucket text not null,
      created_at bigint not null,
      finished_at bigint
    );
    create index replays_running on replays (next_step_at) where status = 'running';

    create table happenings (
      id ${serialPrimaryKey},
      lane_id bigint not null,
      kind text not null,
      count integer not null
    );

    create table alert_states (
      lane_id bigint primary key,
      state text not null,
      due_at bigint
    );
    create index alert_states_by_due_time on alert_states (due_at) where due_at is not null;

    create table counts (
      subject ${key} not null,
      minute bigint not null,
      succeeded integer not null,
      retried integer not null,
      dead integer not null,
      primary key (subject, minute)
    ) ${narrow};
    create index counts_by_time on counts (minute);

    create table outbox (
      id ${serialPrimaryKey},
      type text not null,
      payload text not null,
      tenant text,
      content_type text,
      ordering_key text,
      idempotency_key text,
      problem text
    );
    create index outbox_waiting on outbox (id) where problem is null;

    create table api_keys (
      id ${key} primary key,
      hash ${key} not null unique,
      hint text not null,
      name text,
      scope text not null,
      created_at bigint not null,
      revoked_at bigint
    );

    create table portal_links (
      id ${key} primary key,
      hash ${key} not null unique,
      tenant ${key} not null,
      expires_at bigint not null,
      created_at bigint not null
    );
    create index portal_links_by_expiry on portal_links (expires_at);

    create table marks (
      name ${key} primary key,
      value text not null
    );
  `;
}
