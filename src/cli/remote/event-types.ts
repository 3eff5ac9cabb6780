import { json, text } from "node:stream/consumers";
import type { Command } from "commander";
import { ignoreNotFound } from "../../client/errors.ts";
import type { EventType, EventTypeInput } from "../../client/index.ts";
import { messageOf, quote } from "../../model/errors.ts";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { CommandError } from "./errors.ts";
import { type Columns, formatFields, table, truncate } from "./format.ts";
import { chunksOf } from "./input.ts";

const EXAMPLES = `
Examples:
  reknock event-types set invoice.paid --description "Paid in full" --example paid.json
  reknock event-types set invoice.paid --archived
  reknock destinations test dst_… --event-type invoice.paid`;

const COLUMNS: Columns<EventType> = {
  Name: ({ name }) => name,
  Archived: ({ archived }) => (archived ? "yes" : null),
  Description: ({ description }) => truncate(description, 80),
};

interface Flags {
  description?: string;
  schema?: string;
  example?: string;
  archived?: boolean;
}

export function eventTypesCommand(): Command {
  const group = remoteCommand("event-types", "manage the catalogue that portals show", EXAMPLES);
  const subcommand = (name: string, summary: string) => group.command(name).description(summary);

  subcommand("list", "list the catalogue").action(remoteAction(list));
  subcommand("show <name>", "show it, with its schema and example").action(remoteAction(show));
  subcommand("set <name>", "add one, or change the fields that are given")
    .option("--description <text>", "when the event is sent")
    .option("--schema <file>", 'a JSON Schema; "-" reads standard input')
    .option("--example <file>", 'a payload; "-" reads standard input')
    .option("--archived", "stop offering it in the portal")
    .option("--no-archived", "offer it again")
    .action(remoteAction(set));
  subcommand("delete <name>", "take it out; its events are still accepted").action(
    remoteAction(remove),
  );
  return group;
}

async function list({ client, printResult }: CommandContext): Promise<void> {
  const all: EventType[] = [];
  for await (const eventType of client.eventTypes.iterate()) all.push(eventType);

  const none = "The catalogue is empty. Add a type with `reknock event-types set`.";
  await printResult(all, all.length > 0 ? table(COLUMNS, all) : [none]);
}

async function show({ client, printResult }: CommandContext, name: string): Promise<void> {
  const eventType = await client.eventTypes.get(name);
  await printResult(eventType, describe(eventType));
}

async function set({ client, flags, printResult }: CommandContext<Flags>, name: string) {
  const before = await client.eventTypes.get(name).catch(ignoreNotFound);
  const saved = await client.eventTypes.put(name, {
    description: flags.description ?? before?.description,
    schema: flags.schema === undefined ? before?.schema : await readSchema(flags.schema),
    example: flags.example === undefined ? before?.example : await text(chunksOf(flags.example)),
    archived: flags.archived ?? before?.archived,
  });
  await printResult(saved, describe(saved));
}

async function remove({ client, printResult }: CommandContext, name: string): Promise<void> {
  await client.eventTypes.delete(name);
  await printResult({ name, deleted: true }, [`Took ${name} out of the catalogue.`]);
}

/** The gateway checks that it is an object. */
async function readSchema(file: string): Promise<EventTypeInput["schema"]> {
  try {
    return (await json(chunksOf(file))) as EventTypeInput["schema"];
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new CommandError(
      `${quote(file)} is not JSON in UTF-8 (${messageOf(error)}). Correct it.`,
    );
  }
}

function describe({ name, description, archived, schema, example }: EventType): string[] {
  const block = (title: string, content: string | null) =>
    content === null ? [] : ["", title, ...content.split(/\r?\n/)];
  return [
    ...formatFields({
      Name: name,
      Description: truncate(description, 200),
      Archived: archived ? "yes" : null,
    }),
    ...block("Schema", schema && JSON.stringify(schema, null, 2)),
    ...block("Example", example),
  ];
}
