import { type Expression, type SqlBool, sql } from "kysely";

// The `channels` column of an event or a destination: names joined by commas, or null for none.

export function encodeChannels(channels: string[] | undefined): string | null {
  return channels?.length ? channels.join(",") : null;
}

export function decodeChannels(column: string | null): string[] {
  return column === null ? [] : column.split(",");
}

/** The condition for the events that have a channel. */
export function hasChannel(name: string): Expression<SqlBool> {
  const listed = sql`(',' || events.channels || ',')`;
  return sql`replace(${listed}, ${`,${name},`}, '') <> ${listed}`;
}
