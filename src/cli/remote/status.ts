import type { Command } from "commander";
import { formatDuration } from "../../model/duration.ts";
import type { Counts, Status } from "../../model/status.ts";
import { type Call, remote, remoteCommand } from "./command.ts";
import { DESTINATION_COLUMNS } from "./destination-view.ts";
import { facts, figure, table } from "./format.ts";
import { print, printJson } from "./output.ts";

const EXAMPLES = `
Examples:
  reknock status
  reknock status --url https://hooks.example.com --json | jq .backlog`;

const MAX_TROUBLED = 10;

export function statusCommand(): Command {
  const summary = "show the backlog, dead letters and destinations in trouble";
  return remoteCommand("status", summary, EXAMPLES).action(remote(showStatus));
}

async function showStatus({ client, flags }: Call): Promise<void> {
  const status = await client.reports.status();
  if (flags.json) return printJson(status);

  const lastHour = await client.reports.counts();
  const troubled = await client.destinations.list({ troubled: true, limit: MAX_TROUBLED });

  await print(describe(status, lastHour));
  if (troubled.data.length > 0) await print(["", ...table(DESTINATION_COLUMNS, troubled.data)]);
  if (troubled.nextCursor) await print(["For the rest: reknock destinations list --troubled"]);
}

function describe(status: Status, { data: minutes }: Counts): string[] {
  const { backlog, oldestDueAt, deadLetters, time } = status;
  const { total, paused, disabled, openBreakers } = status.destinations;
  const dueFor = oldestDueAt && formatDuration(Date.parse(time) - Date.parse(oldestDueAt));
  const outcomes = (["succeeded", "retried", "dead"] as const).map(
    (outcome) => `${figure(sum(minutes.map((minute) => minute[outcome])))} ${outcome}`,
  );

  return facts({
    Backlog: dueFor ? `${figure(backlog)} (the oldest has been due for ${dueFor})` : backlog,
    "Dead letters": withParts(sum(Object.values(deadLetters)), deadLetters),
    Destinations: withParts(total, { paused, disabled, "with an open breaker": openBreakers }),
    "Last hour": outcomes.join(", "),
  });
}

function withParts(total: number, parts: Record<string, number>): string {
  const named = Object.entries(parts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${figure(count)} ${name}`);
  return named.length > 0 ? `${figure(total)} (${named.join(", ")})` : figure(total);
}

function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}
