import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { type CommandContext, remoteAction, remoteCommand } from "../command.ts";
import { CommandError } from "../errors.ts";
import { toCount, toList } from "../flag-parsers.ts";
import { pluralize } from "../format.ts";
import { chunksOf, STANDARD_INPUT } from "../input.ts";
import { printNote } from "../output.ts";
import { sendLines } from "./send-lines.ts";

const EXAMPLES = `
Examples:
  reknock send --type invoice.paid '{"id":1152921506151679042}'
  reknock send --type report.ready --file report.xml --content-type text/xml
  cat order.json | reknock send --type order.placed --ordering-key order-7
  reknock send --type user.imported --tenant acme --lines users.jsonl`;

interface Flags {
  type: string;
  tenant?: string;
  orderingKey?: string;
  idempotencyKey?: string;
  channel?: string[];
  destination?: string;
  contentType?: string;
  payloadRetention?: string;
  file?: string;
  lines?: string | true;
  fromLine?: number;
}

export function sendCommand(): Command {
  return remoteCommand("send", "send an event, or one for each line of a file", EXAMPLES)
    .argument("[payload]", "sent byte for byte; without it, --file or standard input is read")
    .requiredOption("--type <type>", "the event type, such as invoice.paid")
    .option("--tenant <name>", "whose event it is")
    .option("--ordering-key <key>", "events that share it arrive one at a time, in order")
    .option("--idempotency-key <key>", "makes a repeat harmless; with --lines, KEY:LINE is used")
    .option("--channel <channels>", "up to 10, for destinations that take only some", toList)
    .option("--destination <id>", "send to this one only, whatever it subscribes to")
    .option("--content-type <type>", "of the payload (default: application/json)")
    .option("--payload-retention <duration>", "erase the payload after this long")
    .option("--file <path>", "read the payload from a file")
    .option("--lines [path]", "read JSON Lines: each line is the payload of one event")
    .option("--from-line <number>", "with --lines, start at this line", toCount)
    .action(remoteAction(send));
}

async function send(context: CommandContext<Flags>, argument?: string): Promise<void> {
  const { client, flags, printResult } = context;
  const { type, tenant, orderingKey, idempotencyKey, contentType, payloadRetention } = flags;
  const routing = { type, tenant, destinationId: flags.destination, channels: flags.channel };
  const commonFields = { ...routing, orderingKey, idempotencyKey, contentType, payloadRetention };

  const input = chooseInput(flags, argument);
  if (flags.lines !== undefined) {
    if ("file" in input) return sendLines(context, commonFields, input.file);
    throw new CommandError("--lines reads a file or standard input. Write it as --lines FILE.");
  }
  if (flags.fromLine) throw new CommandError("--from-line is for JSON Lines. Add --lines.");

  const body = "file" in input ? await buffer(chunksOf(input.file)) : input.text;
  const receipt = await client.events.send({ ...commonFields, body });
  await printResult(receipt, [
    `Sent ${receipt.id} to ${pluralize(receipt.deliveries, "destination")}.`,
  ]);
  if (receipt.deliveries === 0) {
    printNote(
      "It is stored, but no destination subscribes to it. Check --type and --tenant, and any channels or filter.",
    );
  }
}

function chooseInput(flags: Flags, argument?: string): { file: string } | { text: string } {
  const files = [flags.file, flags.lines].filter((value) => typeof value === "string");
  if (files.length + Number(argument !== undefined) > 1) {
    throw new CommandError("The payload is given twice. Keep one: the argument, or one file.");
  }
  if (argument !== undefined && argument !== STANDARD_INPUT) return { text: argument };

  const file = files[0] ?? argument;
  if (file === undefined && process.stdin.isTTY) {
    throw new CommandError(
      "There is no payload. Give it as an argument, with --file, or on a pipe.",
    );
  }
  return { file: file ?? STANDARD_INPUT };
}
