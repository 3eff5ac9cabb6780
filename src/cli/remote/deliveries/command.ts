import type { Command } from "commander";
import type { DeliveryStatus } from "../../../model/delivery.ts";
import { type CommandContext, remoteAction, remoteCommand } from "../command.ts";
import { withConfirmationFlags } from "../confirmation.ts";
import { type FilterFlags, statusFlag, toFilter, withFilterFlags } from "../filter.ts";
import { toCount } from "../flag-parsers.ts";
import { type ListFlags, limitFlag, printList } from "../listing.ts";
import { cancelMatches } from "./bulk-cancel.ts";
import { printCurl } from "./curl.ts";
import { DELIVERY_COLUMNS, describeDelivery } from "./view.ts";

const EXAMPLES = `
Examples:
  reknock deliveries list --status pending --destination dst_…
  reknock deliveries list --event evt_… --json
  reknock deliveries list --status-code 500 --since 2h
  reknock deliveries show dlv_…
  reknock deliveries cancel-pending --type load.test --dry-run`;

export function deliveriesCommand(): Command {
  const group = remoteCommand("deliveries", "look at deliveries, and act on one", EXAMPLES);
  const subcommand = (name: string, summary: string) => group.command(name).description(summary);

  withFilterFlags(subcommand("list", "list deliveries, newest first"))
    .addOption(statusFlag(["pending", "succeeded", "dead", "cancelled"]))
    .addOption(limitFlag())
    .action(remoteAction(list));
  subcommand("show <id>", "show every attempt, and what it waits for").action(remoteAction(show));
  subcommand("curl <id>", "print an attempt's request as a curl command")
    .option("--attempt <number>", "which attempt (default: the last)", toCount)
    .action(remoteAction(printCurl));
  subcommand("replay <id>", "start a finished one again").action(change("replay", "Replaying"));
  subcommand("retry <id>", "end the backoff of a pending one").action(change("retry", "Retrying"));
  subcommand("cancel <id>", "stop a pending one, or discard a dead one").action(
    change("cancel", "Cancelled"),
  );

  const cancelPending = subcommand("cancel-pending", "stop every pending one that matches");
  withConfirmationFlags(withFilterFlags(cancelPending)).action(cancelMatches("pending"));
  return group;
}

function list(
  context: CommandContext<FilterFlags & ListFlags & { status?: DeliveryStatus }>,
): Promise<void> {
  const filter = { ...toFilter(context.flags), status: context.flags.status };
  return printList(
    context,
    (page) => context.client.deliveries.iterate({ ...filter, ...page }),
    DELIVERY_COLUMNS,
    "No deliveries match.",
  );
}

async function show({ client, printResult }: CommandContext, id: string): Promise<void> {
  const delivery = await client.deliveries.get(id);
  await printResult(delivery, describeDelivery(delivery));
}

function change(name: "replay" | "retry" | "cancel", done: string) {
  return remoteAction(async ({ client, printResult }, id) => {
    await printResult(await client.deliveries[name](id), [`${done} ${id}.`]);
  });
}
