import type { Command } from "commander";
import { type CommandContext, remoteAction, remoteCommand } from "../command.ts";
import { type ConfirmationFlags, confirm, withYesFlag } from "../confirmation.ts";
import { DELIVERY_COLUMNS } from "../deliveries/view.ts";
import { CommandError } from "../errors.ts";
import { withTimeFlags } from "../filter.ts";
import { singleValue } from "../flag-parsers.ts";
import { table } from "../format.ts";
import { type ListFlags, limitFlag, printList } from "../listing.ts";
import { printBytes } from "../output.ts";
import { searchEvents } from "./search.ts";
import { describeEvent, EVENT_COLUMNS } from "./view.ts";

const EXAMPLES = `
Examples:
  reknock events search order-1042
  reknock events search ada@example.com --tenant acme --since 2d
  reknock events list --unrouted
  reknock events show evt_…
  reknock events payload evt_… > payload.json`;

interface EventFlags extends ListFlags {
  tenant?: string;
  source?: string;
  type?: string;
  unrouted?: boolean;
  since?: string;
  until?: string;
}

export function eventsCommand(): Command {
  const group = remoteCommand("events", "find events, and see what became of them", EXAMPLES);
  const subcommand = (name: string, summary: string) => group.command(name).description(summary);

  withEventFlags(subcommand("search <text>", "find events by id, key or text in the payload"))
    .option("--all", "search to the oldest event, even once something has been found")
    .action(remoteAction(search));
  withEventFlags(subcommand("list", "list events, newest first")).action(remoteAction(list));
  subcommand("show <id>", "show an event and its deliveries").action(remoteAction(show));
  subcommand("payload <id>", "write its payload's bytes").action(remoteAction(payload));
  withYesFlag(subcommand("erase-payload <id>", "erase its payload, and keep its history")).action(
    remoteAction(erasePayload),
  );
  return group;
}

function withEventFlags(command: Command): Command {
  command
    .option("--tenant <name>", "only this tenant's", singleValue(String))
    .option("--source <id>", "only from api, system or this source", singleValue(String))
    .option("--type <type>", "only of this event type", singleValue(String))
    .option("--unrouted", "only those that matched no destination");
  return withTimeFlags(command).addOption(limitFlag());
}

function toFilter({ tenant, source, type, unrouted, since, until }: EventFlags) {
  return { tenant, source, type, unrouted, since, until };
}

function search(context: CommandContext<EventFlags & { all?: boolean }>, text: string) {
  if (text === "") throw new CommandError("The text to search for is empty. Give an id or a key.");
  return searchEvents(context, { ...toFilter(context.flags), q: text });
}

function list(context: CommandContext<EventFlags>): Promise<void> {
  const query = { ...toFilter(context.flags), preview: true };
  return printList(
    context,
    (page) => context.client.events.iterate({ ...query, ...page }),
    EVENT_COLUMNS,
    "No events match.",
  );
}

async function show({ client, printResult }: CommandContext, id: string): Promise<void> {
  const event = await client.events.get(id);
  const deliveries = [];
  for await (const delivery of client.deliveries.iterate({ eventId: id })) {
    deliveries.push(delivery);
  }

  const outcome = event.unrouted
    ? ["No destination subscribed to it when it arrived, or channels or a filter left it out."]
    : table(DELIVERY_COLUMNS, deliveries);
  await printResult({ event, deliveries }, [...describeEvent(event), "", ...outcome]);
}

async function payload({ client }: CommandContext, id: string): Promise<void> {
  await printBytes(await client.events.payload(id));
}

async function erasePayload(context: CommandContext<ConfirmationFlags>, id: string) {
  const { client, flags, printResult } = context;
  const { type } = await client.events.get(id);
  await confirm(
    flags,
    `erase the payload of ${id} (${type}) for good, and cancel its pending deliveries`,
  );

  await client.events.erasePayload(id);
  await printResult({ id, payloadErased: true }, [`Erased the payload of ${id}.`]);
}
