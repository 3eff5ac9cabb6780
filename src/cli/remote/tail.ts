import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { Client, Delivery } from "../../client/index.ts";
import type { DeliveryFilter, DeliveryStatus } from "../../model/delivery.ts";
import { formatTime } from "../../model/time.ts";
import { type Call, remote, remoteCommand } from "./command.ts";
import { statusOf } from "./delivery-view.ts";
import { type FilterFlags, statusFlag, toFilter, withSubjectFlags } from "./filter.ts";
import { moment } from "./format.ts";
import { note, print } from "./output.ts";
import { patiently } from "./polling.ts";
import { toTime } from "./values.ts";

const EXAMPLES = `
Examples:
  reknock tail
  reknock tail --destination dst_… --since 10m
  reknock tail --status dead --json | jq -r .eventId`;

const LOOK_EVERY_MS = 500;

/** Polls overlap by this much, because a change gets its timestamp before it is committed. */
const OVERLAP_MS = 2000;

const MAX_PER_LOOK = 1000;
const MAX_PENDING_WATCHED = 200;

export function tailCommand(): Command {
  const command = remoteCommand("tail", "print deliveries as they finish or fail", EXAMPLES);
  return withSubjectFlags(command)
    .addOption(statusFlag(["pending", "succeeded", "dead", "cancelled"]))
    .option("--since <time>", "start from this long ago (10m), date or time", toTime)
    .action(remote(tail));
}

async function tail({ client, flags }: Call<FilterFlags & { status?: DeliveryStatus }>) {
  const filter = { ...toFilter(flags), status: flags.status };
  const { time } = await client.reports.status();
  const skewMs = Date.parse(time) - Date.now();
  const start = flags.since ?? time;

  const stale = flags.since ? [] : await pendingOf(client, filter);
  let seen = new Set(stale.map(stateOf));
  note("Waiting for deliveries. Ctrl-C stops.");

  for (let since = start; ; await sleep(LOOK_EVERY_MS)) {
    const lookedAt = Date.now() + skewMs;
    const { deliveries, isCut } = await patiently(() => look(client, { ...filter, since }));
    const fresh = deliveries.filter((delivery) => !seen.has(stateOf(delivery)));
    if (isCut) note("Too many to keep up with, so some may be left out. Add a filter.");

    const format = (delivery: Delivery) =>
      flags.json ? JSON.stringify(delivery) : toLine(delivery, formatTime(lookedAt));
    await print(fresh.map(format));
    seen = new Set(deliveries.map(stateOf));
    since = formatTime(Math.max(Date.parse(start), lookedAt - OVERLAP_MS));
  }
}

/** Returns recently finished deliveries and those that are waiting for a retry, oldest first. */
async function look(client: Client, filter: DeliveryFilter) {
  const pending = await pendingOf(client, filter);
  const { data, nextCursor } = await client.deliveries.list({ ...filter, limit: MAX_PER_LOOK });
  const finished = data.filter(({ status }) => status !== "pending");
  return { deliveries: [...finished, ...pending].reverse(), isCut: nextCursor !== null };
}

/**
 * Returns the newest pending deliveries that have been attempted. Ignores `since`, because a retry
 * does not update any timestamp that `since` filters on.
 */
async function pendingOf(client: Client, { since: _, ...filter }: DeliveryFilter) {
  if (filter.status && filter.status !== "pending") return [];

  const query = { ...filter, status: "pending" as const, limit: MAX_PENDING_WATCHED };
  const { data } = await client.deliveries.list(query);
  return data.filter(({ attemptCount }) => attemptCount > 0);
}

function stateOf({ id, status, attemptCount }: Delivery): string {
  return `${id} ${status} ${attemptCount}`;
}

function toLine(delivery: Delivery, now: string): string {
  return [
    moment(delivery.finishedAt ?? now),
    statusOf(delivery).padEnd(16),
    delivery.lastStatusCode ?? "---",
    `attempt ${delivery.attemptCount}`,
    delivery.eventType,
    delivery.destinationId,
    delivery.id,
  ].join("  ");
}
