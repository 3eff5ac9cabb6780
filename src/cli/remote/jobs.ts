import type { Command } from "commander";
import type { Job } from "../../client/index.ts";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { statusFlag } from "./filter.ts";
import { type Columns, formatPairs, formatTimestamp } from "./format.ts";
import { describeJob, followJob } from "./job-progress.ts";
import { type ListFlags, limitFlag, printList } from "./listing.ts";

const EXAMPLES = `
Examples:
  reknock jobs list --status running
  reknock jobs follow job_…
  reknock jobs cancel job_…`;

const COLUMNS: Columns<Job> = {
  Id: ({ id }) => id,
  Started: ({ createdAt }) => formatTimestamp(createdAt),
  Status: ({ status, error }) => (error === null ? status : "failing"),
  Progress: describeJob,
  Filter: ({ filter }) => formatPairs(filter),
};

export function jobsCommand(): Command {
  const group = remoteCommand("jobs", "list, follow and stop purges and bulk cancels", EXAMPLES);
  const subcommand = (name: string, summary: string) => group.command(name).description(summary);

  subcommand("list", "list jobs, newest first")
    .addOption(statusFlag(["running", "done", "cancelled"]))
    .addOption(limitFlag())
    .action(remoteAction(list));
  subcommand("follow <id>", "show its progress until it ends").action(remoteAction(follow));
  subcommand("cancel <id>", "stop it; what it has done stays done").action(remoteAction(cancel));
  return group;
}

function list(context: CommandContext<ListFlags & { status?: Job["status"] }>): Promise<void> {
  return printList(
    context,
    (page) => context.client.jobs.iterate({ status: context.flags.status, ...page }),
    COLUMNS,
    "No jobs match.",
  );
}

async function follow(context: CommandContext, id: string): Promise<void> {
  const job = await followJob(context, await context.client.jobs.get(id), null);
  await context.printResult(job, [describeJob(job)]);
}

async function cancel({ client, printResult }: CommandContext, id: string): Promise<void> {
  const job = await client.jobs.cancel(id);
  await printResult(job, [`Stopped ${id}. ${describeJob(job)}`]);
}
