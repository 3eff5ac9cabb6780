/**
 * Checks for the table first, so that a role that may not create tables can use an existing one. If
 * concurrent requests find no table, one creates it and the others wait.
 */
export const CREATE = `
  do $$ begin
    if to_regclass('reknock_received') is null then
      perform pg_advisory_xact_lock(hashtextextended('reknock_received', 0));
      create table reknock_received (
        scope text not null,
        id text not null,
        expires_at timestamptz not null,
        primary key (scope, id)
      );
      create index reknock_received_expiry on reknock_received (expires_at);
    end if;
  exception when duplicate_table then null;
  end $$`;

/**
 * Records an event's id. The primary key is what guarantees that the event takes effect once. The
 * advisory lock only keeps a duplicate from waiting on the first request's uncommitted row. The
 * lock is released when its transaction or connection ends.
 */
export const RECORD = `
  with lock as (
    select pg_try_advisory_xact_lock(
      hashtextextended($1::text || ' ' || $2::text, 'reknock_received'::regclass::oid::bigint)
    ) as held
  ), record as (
    insert into reknock_received as received (scope, id, expires_at)
    select $1, $2, now() + $3 * interval '1 millisecond' from lock where held
    on conflict (scope, id) do update set expires_at = excluded.expires_at
    where received.expires_at <= now()
    returning id
  )
  select case
    when not held then 'in-progress'
    when exists (select from record) then 'new'
    else 'duplicate'
  end as state
  from lock`;

export const PRUNE = `
  delete from reknock_received where ctid = any (array(
    select ctid from reknock_received where expires_at <= now()
    order by expires_at limit 2000 for update skip locked
  ))`;
