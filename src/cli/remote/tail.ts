import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { Client, Delivery } from "../../client/index.ts";
import type { DeliveryFilter, DeliveryStatus } from "../../model/delivery.ts";
import { formatTime } from "../../model/time.ts";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { statusOf } from "./deliveries/view.ts";
import { type FilterFlags, statusFlag, toFilter, withBasicFilterFlags } from "./filter.ts";
import { toTime } from "./flag-parsers.ts";
import { formatTimestamp } from "./format.ts";
import { print, printNote } from "./output.ts";
import { retryWhileUnavailable } from "./polling.ts";

const EXAMPLES = `
Examples:
  reknock tail
  reknock tail --destination dst_… --since 10m
  reknock tail --status dead --json | jq -r .eventId`;

const POLL_INTERVAL_MS = 500;

/** Polls overlap by this much, because a change gets its timestamp before it is committed. */
const OVERLAP_MS = 2000;

const MAX_PER_POLL = 1000;
const MAX_PENDING_WATCHED = 200;

export function tailCommand(): Command {
  const command = remoteCommand("tail", "print deliveries as they finish or fail", EXAMPLES);
  return withBasicFilterFlags(command)
    .addOption(statusFlag(["pending", "succeeded", "dead", "cancelled"]))
    .option("--since <time>", "start from this long ago (10m), date or time", toTime)
    .action(remoteAction(tail));
}

async function tail({ client, flags }: CommandContext<FilterFlags & { status?: DeliveryStatus }>) {
  const filter = { ...toFilter(flags), status: flags.status };
  const { time } = await client.reports.status();
  const skewMs = Date.parse(time) - Date.now();
  const start = flags.since ?? time;

  const alreadyPending = flags.since ? [] : await pendingOf(client, filter);
  let seen = new Set(alreadyPending.map(stateKeyOf));
  printNote("Waiting for deliveries. Ctrl-C stops.");

  for (let since = start; ; await sleep(POLL_INTERVAL_MS)) {
    const polledAt = Date.now() + skewMs;
    const { deliveries, isTruncated } = await retryWhileUnavailable(() =>
      pollDeliveries(client, { ...filter, since }),
    );
    const fresh = deliveries.filter((delivery) => !seen.has(stateKeyOf(delivery)));
    if (isTruncated) printNote("Too many to keep up with, so some may be left out. Add a filter.");

    const format = (delivery: Delivery) =>
      flags.json ? JSON.stringify(delivery) : toLine(delivery, formatTime(polledAt));
    await print(fresh.map(format));
    seen = new Set(deliveries.map(stateKeyOf));
    since = formatTime(Math.max(Date.parse(start), polledAt - OVERLAP_MS));
  }
}

/** Returns recently finished deliveries and those that are waiting for a retry, oldest first. */
async function pollDeliveries(client: Client, filter: DeliveryFilter) {
  const pending = await pendingOf(client, filter);
  const { data, nextCursor } = await client.deliveries.list({ ...filter, limit: MAX_PER_POLL });
  const finished = data.filter(({ status }) => status !== "pending");
  return { deliveries: [...finished, ...pending].reverse(), isTruncated: nextCursor !== null };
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

function stateKeyOf({ id, status, attemptCount }: Delivery): string {
  return `${id} ${status} ${attemptCount}`;
}

function toLine(delivery: Delivery, now: string): string {
  return [
    formatTimestamp(delivery.finishedAt ?? now),
    statusOf(delivery).padEnd(16),
    delivery.lastStatusCode ?? "---",
    `attempt ${delivery.attemptCount}`,
    delivery.eventType,
    delivery.destinationId,
    delivery.id,
  ].join("  ");
}
