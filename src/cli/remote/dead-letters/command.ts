import type { Command } from "commander";
import { type CommandContext, remoteAction, remoteCommand } from "../command.ts";
import { withConfirmationFlags } from "../confirmation.ts";
import { cancelMatches } from "../deliveries/bulk-cancel.ts";
import { DELIVERY_COLUMNS } from "../deliveries/view.ts";
import { type FilterFlags, toFilter, withFilterFlags } from "../filter.ts";
import { type ListFlags, limitFlag, printList } from "../listing.ts";
import { exportDeadLetters } from "./export.ts";
import { summarise } from "./summary.ts";

const EXAMPLES = `
Examples:
  reknock dead-letters summary --since 12h
  reknock dead-letters summary --status-code 401 --by-destination
  reknock dead-letters list --reason expired --tenant acme
  reknock dead-letters export --destination dst_… > dead.jsonl
  reknock dead-letters discard --reason gone --until 7d`;

export function deadLettersCommand(): Command {
  const group = remoteCommand("dead-letters", "work through what was given up on", EXAMPLES);
  const subcommand = (name: string, summary: string) =>
    withFilterFlags(group.command(name).description(summary));

  subcommand("summary", "count them by cause, with what a receiver said")
    .option("--by-destination", "one row for each destination and cause")
    .action(remoteAction(summarise));
  subcommand("list", "list them, newest first").addOption(limitFlag()).action(remoteAction(list));
  subcommand("export", "print them all as JSON Lines, with their payloads")
    .option("--csv", "print CSV for a spreadsheet instead, without payloads")
    .action(remoteAction(exportDeadLetters));
  withConfirmationFlags(subcommand("discard", "mark those that match as cancelled")).action(
    cancelMatches("dead"),
  );
  return group;
}

function list(context: CommandContext<FilterFlags & ListFlags>): Promise<void> {
  return printList(
    context,
    (page) =>
      context.client.deliveries.iterate({ ...toFilter(context.flags), status: "dead", ...page }),
    DELIVERY_COLUMNS,
    "No dead letters match.",
  );
}
