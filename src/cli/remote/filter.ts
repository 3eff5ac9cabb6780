import { type Command, Option } from "commander";
import type { Client } from "../../client/index.ts";
import type { DeliveryFilter } from "../../model/delivery.ts";
import { DEAD_REASONS, type DeadReason } from "../../policy/decision.ts";
import { singleValue, toStatusCode, toTime } from "./flag-parsers.ts";

export interface FilterFlags {
  tenant?: string;
  destination?: string;
  event?: string;
  type?: string;
  reason?: DeadReason;
  statusCode?: number | "none";
  since?: string;
  until?: string;
}

export function withBasicFilterFlags(command: Command): Command {
  return command
    .option("--tenant <name>", "only this tenant's", singleValue(String))
    .option("--destination <id>", "only this destination's", singleValue(String))
    .option("--event <id>", "only this event's", singleValue(String))
    .option("--type <type>", "only of this event type", singleValue(String));
}

export function withTimeFlags(command: Command): Command {
  return command
    .option("--since <time>", "from this long ago (2h), date or time", singleValue(toTime))
    .option("--until <time>", "before this long ago, date or time", singleValue(toTime));
}

export function withFilterFlags(command: Command): Command {
  withBasicFilterFlags(command)
    .option("--reason <reason>", `why it is dead: ${DEAD_REASONS.join(", ")}`, singleValue(String))
    .option("--status-code <code>", 'the last answer, or "none"', singleValue(toStatusCode));
  return withTimeFlags(command);
}

export function statusFlag(statuses: string[]): Option {
  return new Option("--status <status>", "only in this state").choices(statuses);
}

export function toFilter(flags: FilterFlags): Omit<DeliveryFilter, "status"> {
  return {
    tenant: flags.tenant,
    destinationId: flags.destination,
    eventId: flags.event,
    eventType: flags.type,
    reason: flags.reason,
    lastStatusCode: flags.statusCode,
    since: flags.since,
    until: flags.until,
  };
}

/**
 * Caps the filter's `until` at the gateway's current time, so that nothing new can match between
 * the count and the user's confirmation.
 */
export async function limitToNow<Filter extends { until?: string }>(
  client: Client,
  filter: Filter,
) {
  const end = Date.parse((await client.reports.status()).time) + 1;
  const staysOpen = filter.until === undefined || Date.parse(filter.until) > end;
  return staysOpen ? { ...filter, until: new Date(end).toISOString() } : filter;
}
