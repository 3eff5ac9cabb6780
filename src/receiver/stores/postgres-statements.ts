/**
 * Looks before it creates, so that a role with no right to create can use a table made for it.
 * Of requests that find no table together, one creates it and the others wait for that.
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
 * The primary key is what makes an effect happen once. The lock only spares a duplicate from
 * waiting on the first request's uncommitted row, and goes with its transaction or connection.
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
