import type { Command } from "commander";
import type { Client } from "../../client/index.ts";
import type { DeliveryFilter } from "../../model/delivery.ts";
import type { ReplayFilter } from "../../model/replay.ts";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { type ConfirmationFlags, confirm, withConfirmationFlags } from "./confirmation.ts";
import { type FilterFlags, limitToNow, statusFlag, toFilter, withFilterFlags } from "./filter.ts";
import { toRate } from "./flag-parsers.ts";
import { formatCount, pluralize } from "./format.ts";
import { printNote } from "./output.ts";
import { describePace, followReplay, type WaitFlags, withWaitFlag } from "./replay-progress.ts";

const EXAMPLES = `
The gateway does the work, so the replay goes on if this command ends.
\`reknock replays\` lists, follows and cancels replays.

Examples:
  reknock replay --status-code 401 --since 12h --dry-run
  reknock replay --destination dst_… --reason expired --per-second 20
  reknock replay --destination dst_… --status succeeded --since 2030-01-31 --yes`;

interface Flags extends FilterFlags, ConfirmationFlags, WaitFlags {
  status: ReplayFilter["status"];
  perSecond: number;
  detach?: boolean;
}

export function replayCommand(): Command {
  const command = remoteCommand("replay", "send the dead letters that match again", EXAMPLES);
  return withWaitFlag(withConfirmationFlags(withFilterFlags(command)))
    .addOption(statusFlag(["dead", "succeeded", "cancelled"]).default("dead"))
    .option("--per-second <rate>", "the pace, over all its destinations", toRate, 100)
    .option("--detach", "start it, and do not wait")
    .action(remoteAction(replay));
}

async function replay(context: CommandContext<Flags>): Promise<void> {
  const { client, flags, printResult } = context;
  const { status, perSecond } = flags;
  const filter = await limitToNow(client, { ...toFilter(flags), status });

  const matches = await client.replays.create({ filter, perSecond, dryRun: true });
  if (matches.total === 0)
    return printResult(matches, ["Nothing matches, so nothing was replayed."]);

  const what = pluralize(matches.total, status === "dead" ? "dead letter" : `${status} delivery`);
  const plan = `${what} ${describePace(matches.total, perSecond)}`;
  await warnOfDisabled(client, filter);
  if (flags.dryRun) return printResult(matches, [`This would replay ${plan}.`]);

  await confirm(flags, `replay ${plan}`);
  const started = await client.replays.create({ filter, perSecond });
  const startedMessage = `Started ${started.id}: ${plan}.`;
  if (flags.detach) return printResult(started, [startedMessage]);
  await followReplay(context, started, startedMessage);
}

async function warnOfDisabled(client: Client, filter: DeliveryFilter): Promise<void> {
  const disabled = new Set<string>();
  for await (const { id } of client.destinations.iterate({ status: "disabled" })) disabled.add(id);
  if (disabled.size === 0) return;

  const causes = await client.deliveries.deadLetterSummary(filter);
  const skippedCauses = causes.filter(({ destinationId }) => disabled.has(destinationId));
  if (skippedCauses.length === 0) return;

  const count = skippedCauses.reduce((sum, cause) => sum + cause.count, 0);
  printNote(
    `${formatCount(count)} will be skipped, because their destination is disabled. ` +
      `Enable it first: reknock destinations resume ${skippedCauses[0]?.destinationId}`,
  );
}
