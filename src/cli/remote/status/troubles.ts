import { isNotFound } from "../../../client/errors.ts";
import type { Client, Destination, Source } from "../../../client/index.ts";
import { formatDuration } from "../../../model/duration.ts";
import type { Status } from "../../../model/status.ts";
import { stateOf } from "../destinations/view.ts";
import { type Columns, formatCount, table, truncate } from "../format.ts";

const MAX_OF_EACH = 10;

type Explained = Destination & { duration: string | null; cause: string };

const DESTINATION_COLUMNS: Columns<Explained> = {
  Id: ({ id }) => id,
  Tenant: ({ tenant }) => truncate(tenant, 30),
  Destination: ({ description, url }) => truncate(description || url, 40),
  State: stateOf,
  For: ({ duration }) => duration,
  Backlog: ({ health }) => health.backlog,
  Why: ({ cause }) => truncate(cause, 140),
};

const SOURCE_COLUMNS: Columns<Source> = {
  Source: ({ id }) => id,
  Name: ({ name }) => truncate(name, 30),
  State: ({ health }) => health.state,
  Why: ({ health, refusals }) =>
    health.state === "refusing"
      ? truncate(refusals.lastCause ?? "", 140)
      : "No destination subscribes to it.",
};

/** One block of lines for each kind of trouble that there is. */
export async function describeTroubles(client: Client, status: Status): Promise<string[][]> {
  const blocks = [
    await describeDestinations(client, Date.parse(status.time)),
    await describeSources(client, status),
    describeOutbox(status),
    ...status.mismatchedDefaults.map(describeMismatch),
  ];
  return blocks.filter((lines) => lines.length > 0);
}

async function describeDestinations(client: Client, now: number): Promise<string[]> {
  const page = await client.destinations.list({ troubled: true, limit: MAX_OF_EACH });
  const rows = (await Promise.all(page.data.map((each) => explain(client, each, now)))).flat();
  if (rows.length === 0) return [];

  const rest = page.nextCursor ? ["For the rest: reknock destinations list --troubled"] : [];
  return [...table(DESTINATION_COLUMNS, rows), ...rest];
}

/** Gives no row for a destination that has been deleted since it was listed. */
async function explain(client: Client, destination: Destination, now: number) {
  try {
    const { troubledSince, trouble, message } = await client.destinations.lane(destination.id);
    const duration = troubledSince && formatDuration(Math.max(0, now - Date.parse(troubledSince)));
    const cause = destination.status === "disabled" ? message : (trouble ?? message);
    return [{ ...destination, duration, cause }];
  } catch (error) {
    if (isNotFound(error)) return [];
    throw error;
  }
}

async function describeSources(client: Client, { sources }: Status): Promise<string[]> {
  if (sources.refusing + sources.unrouted === 0) return [];

  const page = await client.sources.list({ troubled: true, limit: MAX_OF_EACH });
  const rest = page.nextCursor ? ["For the rest: reknock sources list --troubled"] : [];
  return [...table(SOURCE_COLUMNS, page.data), ...rest];
}

function describeOutbox({ outbox: { setAside, lastProblem } }: Status): string[] {
  if (setAside === 0) return [];
  const rows = setAside === 1 ? "1 outbox row is" : `${formatCount(setAside)} outbox rows are`;
  return [`${rows} set aside and not sent. The last problem: ${truncate(lastProblem ?? "", 200)}`];
}

function describeMismatch({ flag, variants }: Status["mismatchedDefaults"][number]): string[] {
  return [
    `Processes have different ${flag}. Restart them with the same value.`,
    ...variants.map(({ value, processes }) => `  ${value}: ${truncate(processes.join("; "), 200)}`),
  ];
}
