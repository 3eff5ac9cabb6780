import type { Command } from "commander";
import type { Replay } from "../../client/index.ts";
import { type Call, remote, remoteCommand } from "./command.ts";
import { statusFlag } from "./filter.ts";
import { type Columns, moment, pairs } from "./format.ts";
import { type ListFlags, limitFlag, printList } from "./listing.ts";
import { describeEnd, followReplay } from "./replay-progress.ts";

const EXAMPLES = `
Examples:
  reknock replays list --status running
  reknock replays follow rpl_…
  reknock replays cancel rpl_…`;

const COLUMNS: Columns<Replay> = {
  Id: ({ id }) => id,
  Started: ({ createdAt }) => moment(createdAt),
  Status: ({ status }) => status,
  Total: ({ total }) => total,
  Replayed: ({ replayed }) => replayed,
  Skipped: ({ skipped }) => skipped,
  Filter: ({ filter }) => pairs(filter),
};

export function replaysCommand(): Command {
  const group = remoteCommand("replays", "list, follow and cancel bulk replays", EXAMPLES);
  const subcommand = (name: string, summary: string) => group.command(name).description(summary);

  subcommand("list", "list replays, newest first")
    .addOption(statusFlag(["running", "done", "cancelled"]))
    .addOption(limitFlag())
    .action(remote(list));
  subcommand("follow <id>", "show its progress until it ends").action(remote(follow));
  subcommand("cancel <id>", "stop it; what it has restarted carries on").action(remote(cancel));
  return group;
}

function list(call: Call<ListFlags & { status?: Replay["status"] }>): Promise<void> {
  return printList(
    call,
    (page) => call.client.replays.iterate({ status: call.flags.status, ...page }),
    COLUMNS,
    "No replays match.",
  );
}

async function follow(call: Call, id: string): Promise<void> {
  const replay = await call.client.replays.get(id);
  await followReplay(call, replay, `Following ${id}: ${pairs(replay.filter)}`);
}

async function cancel({ client, answer }: Call, id: string): Promise<void> {
  const replay = await client.replays.cancel(id);
  await answer(replay, describeEnd(replay));
}
