import type { Command } from "commander";
import type { Destination, DestinationStatus } from "../../../model/destination.ts";
import { type CommandContext, remoteAction, remoteCommand } from "../command.ts";
import { withYesFlag } from "../confirmation.ts";
import { CommandError } from "../errors.ts";
import { statusFlag } from "../filter.ts";
import { type ListFlags, limitFlag, printList } from "../listing.ts";
import { printNote } from "../output.ts";
import { addDestinationActions } from "./actions.ts";
import { deleteDestination } from "./delete.ts";
import { type DestinationFlags, toFields, withDestinationFlags } from "./flags.ts";
import { addPreview } from "./preview.ts";
import { DESTINATION_COLUMNS, describeDestination } from "./view.ts";

const EXAMPLES = `
Examples:
  reknock destinations create https://example.com/hooks --type 'invoice.*'
  reknock destinations create https://ops.example.com/alerts --source system
  reknock destinations list --troubled
  reknock destinations update dst_… --to https://example.com/v2 --preset patient
  reknock destinations update dst_… --settings '{"headers":{"X-Old":null}}'
  reknock destinations update dst_… --settings '{"filter":null,"signing":null}'
  reknock destinations preview --filter 'body.total > 100' --event evt_…
  reknock destinations policy dst_… > retries.md`;

interface QueryFlags extends ListFlags {
  tenant?: string;
  status?: DestinationStatus;
  troubled?: boolean;
  search?: string;
  health?: Destination["health"]["state"];
  source?: string;
}

export function destinationsCommand(): Command {
  const group = remoteCommand("destinations", "manage where events go", EXAMPLES);
  const subcommand = (name: string, summary: string) => group.command(name).description(summary);

  subcommand("list", "list destinations")
    .option("--tenant <name>", "only this tenant's")
    .addOption(statusFlag(["active", "paused", "disabled"]))
    .option("--troubled", "only those failing, degraded, held or disabled")
    .option("--health <state>", "only those healthy, degraded or failing")
    .option("--search <text>", "part of an id, URL, tenant, description or event type")
    .option("--source <source>", "only those that get this source's events")
    .addOption(limitFlag())
    .action(remoteAction(list));
  withDestinationFlags(subcommand("create <receiver-url>", "add one, and print its secret"))
    .option("--tenant <name>", "whose it is")
    .option("--id <id>", "an id of your own; a destination that has it is replaced")
    .action(remoteAction(create));
  subcommand("show <id>", "show its settings, and what it is doing").action(remoteAction(show));
  withDestinationFlags(subcommand("update <id>", "change the settings that are given"))
    .option("--to <receiver-url>", "its new URL (--url is the gateway's)")
    .action(remoteAction(update));
  withYesFlag(subcommand("delete <id>", "delete it, and cancel its backlog"))
    .option("--discard-dead-letters", "also discard them, since they can no longer be replayed")
    .action(remoteAction(deleteDestination));
  addPreview(subcommand("preview", "try a filter and a transform on an event"));
  return addDestinationActions(group);
}

function list(context: CommandContext<QueryFlags>): Promise<void> {
  const { tenant, status, troubled, health, search, source } = context.flags;
  const filter = { tenant, status, troubled, health, search, source };
  return printList(
    context,
    (page) => context.client.destinations.iterate({ ...filter, ...page }),
    DESTINATION_COLUMNS,
    "No destinations match. Add one with `reknock destinations create URL`.",
  );
}

async function create(
  {
    client,
    flags,
    printResult,
  }: CommandContext<DestinationFlags & { tenant?: string; id?: string }>,
  url: string,
): Promise<void> {
  const fields = await toFields(flags);
  const input = { ...fields, url, tenant: flags.tenant ?? fields.tenant };
  const saved = await (flags.id === undefined
    ? client.destinations.create(input)
    : client.destinations.put(flags.id, input));

  await printResult(
    saved,
    "secret" in saved
      ? [
          `Created ${saved.id} for ${saved.url}`,
          `Its signing secret is ${saved.secret}`,
          ...(saved.publicKey ? [`Its public key is ${saved.publicKey}`] : []),
        ]
      : [`Replaced ${saved.id}.`],
  );
  warnOfSystemSource(fields.sources);
}

async function show({ client, printResult }: CommandContext, id: string): Promise<void> {
  const destination = await client.destinations.get(id);
  const lane = await client.destinations.lane(id);
  await printResult({ ...destination, lane }, describeDestination(destination, lane));
}

async function update(
  context: CommandContext<DestinationFlags & { to?: string }>,
  id: string,
): Promise<void> {
  const { to } = context.flags;
  const patch = { ...(await toFields(context.flags)), ...(to !== undefined && { url: to }) };
  if (Object.keys(patch).length === 0) {
    throw new CommandError(
      "Nothing to change. Give a setting; a new URL goes in --to, not in --url.",
    );
  }

  const destination = await context.client.destinations.update(id, patch);
  await context.printResult(destination, describeDestination(destination));
  warnOfSystemSource(patch.sources);
}

function warnOfSystemSource(sources: string[] | undefined): void {
  if (!sources?.includes("system")) return;
  printNote(
    'Warning: the source "system" has the alerts of every tenant. ' +
      'For a customer\'s URL, use "system:tenant".',
  );
}
