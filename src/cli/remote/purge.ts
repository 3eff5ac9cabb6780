import type { Command } from "commander";
import type { Purge } from "../../model/purge.ts";
import { formatSize } from "../../model/size.ts";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { type ConfirmationFlags, confirm, withConfirmationFlags } from "./confirmation.ts";
import { CommandError } from "./errors.ts";
import { type FilterFlags, limitToNow, withTimeFlags } from "./filter.ts";
import { singleValue } from "./flag-parsers.ts";
import { pluralize } from "./format.ts";
import { printNote, withInterruptMessage } from "./output.ts";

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

async function purge({ client, flags, printResult }: CommandContext<Flags>): Promise<void> {
  const { event: eventId, tenant, source, type, unrouted, since, until } = flags;
  const given = { eventId, tenant, source, type, unrouted, since, until };
  if (Object.values(given).every((value) => value === undefined)) {
    throw new CommandError("Say what to erase, with --event, --tenant or --until, for example.");
  }

  const filter = await limitToNow(client, given);
  const input = { filter, includeUndelivered: flags.includeUndelivered };
  const matches = await client.events.purge({ ...input, dryRun: true });
  if (matches.kept > 0) {
    printNote(
      `Keeping ${pluralize(matches.kept, "event")} with a pending delivery or a dead letter. ` +
        "--include-undelivered erases those too.",
    );
  }
  if (matches.events === 0) return printResult(matches, ["There is nothing to erase."]);
  if (flags.dryRun) return printResult(matches, [`This would erase ${describe(matches)}.`]);

  await confirm(flags, `erase ${describe(matches)} for good`);
  const erased = await withInterruptMessage(
    () => "Stopped waiting. The gateway goes on with the purge.",
    () => client.events.purge(input),
  );
  await printResult(erased, [`Erased ${describe(erased)}.`]);
}

function describe({ events, deliveries, bytes }: Purge): string {
  const size = formatSize(bytes);
  return `${pluralize(events, "event")} (${size}) and ${pluralize(deliveries, "delivery")}`;
}
