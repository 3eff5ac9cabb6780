import type { Command } from "commander";
import { formatDuration } from "../../../model/duration.ts";
import { KEY_ROTATION_TEXT } from "../../../model/key-rotation-text.ts";
import type { Counts, Status } from "../../../model/status.ts";
import { type CommandContext, remoteAction, remoteCommand } from "../command.ts";
import { formatCount, formatFields } from "../format.ts";
import { print, printJson } from "../output.ts";
import { describeTroubles } from "./troubles.ts";

const EXAMPLES = `
Examples:
  reknock status
  reknock status --url https://hooks.example.com --json | jq .backlog`;

export function statusCommand(): Command {
  const summary = "show the backlog, dead letters and whatever is in trouble";
  return remoteCommand("status", summary, EXAMPLES).action(remoteAction(showStatus));
}

async function showStatus({ client, flags }: CommandContext): Promise<void> {
  const status = await client.reports.status();
  if (flags.json) return printJson(status);

  await print(describe(status, await client.reports.counts()));
  for (const lines of await describeTroubles(client, status)) await print(["", ...lines]);
  if (status.keyRotation) await print(["", ...describeKeyRotation(status.keyRotation)]);
}

function describeKeyRotation({ state, waitingFor }: NonNullable<Status["keyRotation"]>): string[] {
  return [`${KEY_ROTATION_TEXT[state]}.`, ...waitingFor.map((label) => `  Waiting for ${label}`)];
}

function describe(status: Status, { data: minutes }: Counts): string[] {
  const { backlog, oldestDueAt, deadLetters, time } = status;
  const { total, failing, degraded, paused, disabled, openBreakers } = status.destinations;
  const dueFor = oldestDueAt && formatDuration(Date.parse(time) - Date.parse(oldestDueAt));
  const outcomes = (["succeeded", "retried", "dead"] as const).map(
    (outcome) => `${formatCount(sum(minutes.map((minute) => minute[outcome])))} ${outcome}`,
  );

  return formatFields({
    Backlog: dueFor ? `${formatCount(backlog)} (the oldest has been due for ${dueFor})` : backlog,
    "Dead letters": formatBreakdown(sum(Object.values(deadLetters)), deadLetters),
    Destinations: formatBreakdown(total, {
      failing,
      degraded,
      paused,
      disabled,
      "with an open breaker": openBreakers,
    }),
    "Last hour": outcomes.join(", "),
  });
}

function formatBreakdown(total: number, parts: Record<string, number>): string {
  const named = Object.entries(parts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${formatCount(count)} ${name}`);
  return named.length > 0 ? `${formatCount(total)} (${named.join(", ")})` : formatCount(total);
}

function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}
