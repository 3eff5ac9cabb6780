import { type Expression, type SqlBool, sql } from "kysely";
import type { Session } from "./session.ts";

// The one definition of what a portal token can see. Every read of these tables on behalf of a
// caller starts from here, and so does every change, which first finds its row. What is not
// visible does not exist: lists leave it out, and its id is not found.

const CONDITIONS = {
  destinations: (tenant: string) =>
    sql<SqlBool>`destinations.tenant = ${tenant} and destinations.api_only = 1`,

  events: (tenant: string) => sql<SqlBool>`events.tenant = ${tenant} and events.source = 'api'`,

  deliveries: (tenant: string) => sql<SqlBool>`
    deliveries.tenant = ${tenant} and deliveries.api_only = 1
    and deliveries.destination_id not in
      (select id from destinations where tenant = ${tenant} and api_only = 0)`,

  replays: (tenant: string) => sql<SqlBool>`replays.tenant = ${tenant}`,
};

export function visible(
  { portal }: Pick<Session, "portal">,
  table: keyof typeof CONDITIONS,
): Expression<SqlBool> {
  return portal === null ? sql<SqlBool>`1 = 1` : CONDITIONS[table](portal);
}
