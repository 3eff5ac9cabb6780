import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { printable } from "../../../model/errors.ts";
import { type CommandContext, remoteAction } from "../command.ts";
import { CommandError, EXIT } from "../errors.ts";
import { chunksOf } from "../input.ts";
import { printNote } from "../output.ts";

interface Flags {
  filter?: string;
  transform?: string;
  event?: string;
  file?: string;
}

export function addPreview(command: Command): Command {
  return command
    .argument("[payload]", "JSON to try them on")
    .option("--filter <cel>", "such as 'body.total > 100'")
    .option("--transform <cel>", "its result is printed")
    .option("--event <id>", "try them on a stored event")
    .option("--file <path>", 'read the payload from a file; "-" reads standard input')
    .action(remoteAction(preview));
}

async function preview({ client, flags, printResult }: CommandContext<Flags>, payload?: string) {
  const { filter, transform, event, file } = flags;
  if (!filter && !transform) throw new CommandError("Give --filter, --transform or both.");
  if ([payload, event, file].filter((given) => given !== undefined).length !== 1) {
    throw new CommandError("Give one payload: as the argument, with --event, or with --file.");
  }

  const result = await client.expressions.preview({
    filter,
    transform: transform ? { body: transform } : null,
    eventId: event,
    body: file ? await text(chunksOf(file)) : payload,
  });
  const { matches, body, error, missingField } = result;
  await printResult(result, body === null ? [] : body.split("\n"));

  if (error) {
    printNote(error);
    process.exitCode = EXIT.incomplete;
  } else if (filter) {
    const reason = missingField ? `: it has no field "${printable(missingField)}"` : "";
    printNote(matches ? "The filter lets it through." : `The filter leaves it out${reason}.`);
  }
}
