import type { Command } from "commander";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { type ConfirmationFlags, confirm, withConfirmationFlags } from "./confirmation.ts";
import { CommandError } from "./errors.ts";
import { type FilterFlags, limitToNow, withTimeFlags } from "./filter.ts";
import { singleValue } from "./flag-parsers.ts";
import { pluralize } from "./format.ts";
import { describeJob, describePurge, followJob } from "./job-progress.ts";
import { printNote } from "./output.ts";

const EXAMPLES = `
Examples:
  reknock purge --until 7d --dry-run
  reknock purge --event evt_… --include-undelivered
  reknock purge --tenant acme --include-undelivered --yes`;

interface Flags extends FilterFlags, ConfirmationFlags {
  source?: string;
  unrouted?: boolean;
  includeUndelivered?: boolean;
}

export function purgeCommand(): Command {
  const command = remoteCommand("purge", "erase events and their history, for good", EXAMPLES)
    .option("--event <id>", "only this event", singleValue(String))
    .option("--tenant <name>", "only this tenant's", singleValue(String))
    .option("--source <id>", "only from this source", singleValue(String))
    .option("--type <type>", "only of this event type", singleValue(String))
    .option("--unrouted", "only those that matched no destination");
  return withConfirmationFlags(withTimeFlags(command))
    .option("--include-undelivered", "also those with a pending delivery or a dead letter")
    .action(remoteAction(purge));
}

async function purge(context: CommandContext<Flags>): Promise<void> {
  const { client, flags, printResult } = context;
  const { event: eventId, tenant, source, type, unrouted, since, until } = flags;
  const given = { eventId, tenant, source, type, unrouted, since, until };
  if (Object.values(given).every((value) => value === undefined)) {
    throw new CommandError("Say what to erase, with --event, --tenant or --until, for example.");
  }

  const filter = await limitToNow(client, given);
  const input = { kind: "purge", filter, includeUndelivered: flags.includeUndelivered } as const;
  const counting = await client.jobs.create({ ...input, dryRun: true });
  const { result: matches } = await followJob(context, counting, null);
  if (matches.kept > 0) {
    printNote(
      `Keeping ${pluralize(matches.kept, "event")} with a pending delivery or a dead letter. ` +
        "--include-undelivered erases those too.",
    );
  }
  if (matches.events === 0) return printResult(matches, ["There is nothing to erase."]);
  if (flags.dryRun) return printResult(matches, [`This would erase ${describePurge(matches)}.`]);

  await confirm(flags, `erase ${describePurge(matches)} for good`);
  const job = await followJob(context, await client.jobs.create(input), matches.events);
  await printResult(job.result, [describeJob(job)]);
}
