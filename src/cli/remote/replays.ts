import type { Command } from "commander";
import type { Replay } from "../../client/index.ts";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { statusFlag } from "./filter.ts";
import { type Columns, formatPairs, formatTimestamp } from "./format.ts";
import { type ListFlags, limitFlag, printList } from "./listing.ts";
import { describeEnd, followReplay, type WaitFlags, withWaitFlag } from "./replay-progress.ts";

const EXAMPLES = `
Examples:
  reknock replays list --status running
  reknock replays follow rpl_…
  reknock replays cancel rpl_…`;

const COLUMNS: Columns<Replay> = {
  Id: ({ id }) => id,
  Started: ({ createdAt }) => formatTimestamp(createdAt),
  Status: ({ status, error }) => (error ? "failing" : status),
  Total: ({ total }) => total,
  Replayed: ({ replayed }) => replayed,
  Skipped: ({ skipped }) => skipped,
  Delivered: ({ outcomes }) => outcomes.succeeded,
  Pending: ({ outcomes }) => outcomes.pending,
  Dead: ({ outcomes }) => outcomes.dead,
  Kind: ({ kind }) => kind,
  Filter: ({ filter }) => formatPairs(filter),
};

export function replaysCommand(): Command {
  const group = remoteCommand("replays", "list, follow and cancel replays and backfills", EXAMPLES);
  const subcommand = (name: string, summary: string) => group.command(name).description(summary);

  subcommand("list", "list replays, newest first")
    .addOption(statusFlag(["running", "done", "cancelled"]))
    .addOption(limitFlag())
    .action(remoteAction(list));
  withWaitFlag(subcommand("follow <id>", "show its progress until it ends")).action(
    remoteAction(follow),
  );
  subcommand("cancel <id>", "stop it; what it has restarted carries on").action(
    remoteAction(cancel),
  );
  return group;
}

function list(context: CommandContext<ListFlags & { status?: Replay["status"] }>): Promise<void> {
  return printList(
    context,
    (page) => context.client.replays.iterate({ status: context.flags.status, ...page }),
    COLUMNS,
    "No replays match.",
  );
}

async function follow(context: CommandContext<WaitFlags>, id: string): Promise<void> {
  const replay = await context.client.replays.get(id);
  await followReplay(context, replay, `Following ${id}: ${formatPairs(replay.filter)}`);
}

async function cancel({ client, printResult }: CommandContext, id: string): Promise<void> {
  const replay = await client.replays.cancel(id);
  await printResult(replay, describeEnd(replay));
}
