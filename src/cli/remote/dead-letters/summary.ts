import type { Client } from "../../../client/index.ts";
import type { Cause, DeliveryFilter } from "../../../model/delivery.ts";
import type { CommandContext } from "../command.ts";
import { responseTextOf } from "../deliveries/view.ts";
import { type FilterFlags, toFilter } from "../filter.ts";
import { type Columns, pluralize, table, truncate } from "../format.ts";
import { print, printJson } from "../output.ts";

/** One cause, summed over destinations. `destinationId` is the one with the most dead letters. */
type SharedCause = Cause & { destinations: number; example?: string };

/** Each example costs two requests. */
const MAX_EXAMPLES = 10;

const CAUSE_COLUMNS: Columns<Cause> = {
  Count: ({ count }) => count,
  Reason: ({ reason }) => reason,
  "Status code": ({ lastStatusCode }) => String(lastStatusCode ?? "none"),
};

const BY_DESTINATION: Columns<Cause> = {
  ...CAUSE_COLUMNS,
  Destination: ({ destinationId }) => destinationId,
};

const BY_CAUSE: Columns<SharedCause> = {
  ...CAUSE_COLUMNS,
  Destinations: ({ destinations, destinationId }) =>
    destinations === 1 ? destinationId : pluralize(destinations, "destination"),
  "For example": ({ example }) => truncate(example ?? ""),
};

export async function summarise({
  client,
  flags,
}: CommandContext<FilterFlags & { byDestination?: boolean }>): Promise<void> {
  const filter = toFilter(flags);
  const causes = await client.deliveries.deadLetterSummary(filter);
  if (flags.json) return printJson(causes);
  if (causes.length === 0) return print(["No dead letters match."]);
  if (flags.byDestination) return print([...table(BY_DESTINATION, causes), "", totalOf(causes)]);

  const shared = acrossDestinations(causes);
  for (const cause of shared.slice(0, MAX_EXAMPLES)) {
    cause.example = await exampleOf(client, filter, cause);
  }
  await print([...table(BY_CAUSE, shared), "", totalOf(causes)]);
}

function acrossDestinations(causes: Cause[]): SharedCause[] {
  const groups = new Map<string, SharedCause>();
  for (const cause of causes) {
    const key = `${cause.reason} ${cause.lastStatusCode}`;
    const group = groups.get(key) ?? { ...cause, count: 0, destinations: 0 };
    group.count += cause.count;
    group.destinations += 1;
    groups.set(key, group);
  }
  return [...groups.values()].sort((a, b) => b.count - a.count);
}

async function exampleOf(client: Client, filter: DeliveryFilter, cause: Cause): Promise<string> {
  const { destinationId, reason, lastStatusCode } = cause;
  const query = { ...filter, destinationId, reason, lastStatusCode, limit: 1 };
  const [newest] = (await client.deliveries.list({ ...query, status: "dead" })).data;
  const attempt = newest && (await client.deliveries.get(newest.id)).attempts.at(-1);
  return attempt ? responseTextOf(attempt) : "(never attempted)";
}

function totalOf(causes: Cause[]): string {
  const deadLetters = causes.reduce((sum, { count }) => sum + count, 0);
  const destinations = new Set(causes.map(({ destinationId }) => destinationId)).size;
  return `${pluralize(deadLetters, "dead letter")} at ${pluralize(destinations, "destination")}.`;
}
