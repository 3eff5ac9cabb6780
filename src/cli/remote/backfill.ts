import type { Command } from "commander";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { type ConfirmationFlags, confirm, withConfirmationFlags } from "./confirmation.ts";
import { CommandError } from "./errors.ts";
import { limitToNow, withTimeFlags } from "./filter.ts";
import { toRate } from "./flag-parsers.ts";
import { pluralize } from "./format.ts";
import { describePace, followReplay, type WaitFlags, withWaitFlag } from "./replay-progress.ts";

const EXAMPLES = `
It sends the stored events that the destination matches today and has no delivery of,
so running it again sends nothing twice. \`reknock replays\` lists, follows and cancels it.

Examples:
  reknock backfill dst_… --since 7d --dry-run
  reknock backfill dst_… --since 2030-01-01 --until 2030-01-31 --per-second 20`;

interface Flags extends ConfirmationFlags, WaitFlags {
  since?: string;
  until?: string;
  perSecond: number;
  detach?: boolean;
}

export function backfillCommand(): Command {
  const command = remoteCommand("backfill", "send a destination the events it missed", EXAMPLES);
  return withWaitFlag(withConfirmationFlags(withTimeFlags(command)))
    .argument("<destination>", "its id")
    .option("--per-second <rate>", "the pace", toRate, 100)
    .option("--detach", "start it, and do not wait")
    .action(remoteAction(backfill));
}

async function backfill(context: CommandContext<Flags>, id: string): Promise<void> {
  const { client, flags, printResult } = context;
  const { since, until, perSecond } = flags;
  if (!since) throw new CommandError("Say how far back to go, such as --since 7d.");
  const input = await limitToNow(client, { since, until, perSecond });

  const matches = await client.destinations.backfill(id, { ...input, dryRun: true });
  if (matches.total === 0) {
    return printResult(matches, [`${id} missed nothing in that time, so nothing was sent.`]);
  }

  // The count does not run the filter, which would read every payload.
  const { filter } = await client.destinations.get(id);
  const what = `${filter ? "up to " : ""}${pluralize(matches.total, "event")}`;
  const plan = `${what} to ${id} ${describePace(matches.total, perSecond)}`;
  if (flags.dryRun) return printResult(matches, [`This would send ${plan}.`]);

  await confirm(flags, `send ${plan}`);
  const started = await client.destinations.backfill(id, input);
  const startedMessage = `Started ${started.id}: ${plan}.`;
  if (flags.detach) return printResult(started, [startedMessage]);
  await followReplay(context, started, startedMessage);
}
