import { stat } from "node:fs/promises";
import type { CommandContext } from "../command.ts";
import { CommandError, EXIT, toCommandError } from "../errors.ts";
import { formatCount, pluralize } from "../format.ts";
import { chunksOf } from "../input.ts";
import { printJson, printNote, withInterruptMessage } from "../output.ts";
import { Progress } from "../progress.ts";
import { batchesOfLines, type Line } from "./json-lines.ts";
import { findFormatProblem } from "./line-format.ts";
import { type CommonFields, LineSender } from "./line-sender.ts";

/**
 * Runs `send --lines`: sends each line of a JSON Lines file as an event, and reports the result.
 */
export async function sendLines(
  { client, flags, printResult }: CommandContext<{ fromLine?: number }>,
  commonFields: CommonFields,
  file: string,
): Promise<void> {
  const firstLine = flags.fromLine ?? 1;
  const sender = new LineSender(client, commonFields, firstLine);
  const { sent } = sender;

  try {
    await withInterruptMessage(
      () => `Interrupted. ${sender.describeProgress()}`,
      () => sendFile(sender, file, firstLine),
    );
  } catch (error) {
    const { message, exitCode } = toCommandError(error);
    if (flags.json) await printJson({ ...sent, nextLine: sender.nextLine });
    const isPartial = exitCode === EXIT.refused && sent.events > 0;
    throw new CommandError(
      `${message} ${sender.describeProgress()}`,
      isPartial ? EXIT.incomplete : exitCode,
    );
  }

  await printResult({ ...sent, nextLine: null }, [
    `Sent ${pluralize(sent.events, "event")}, making ${pluralize(sent.deliveries, "delivery")}.`,
  ]);
  if (sent.unrouted > 0) {
    printNote(
      `${formatCount(sent.unrouted)} matched no destination. Check --type and --tenant, and any channels or filter.`,
    );
  }
}

async function sendFile(sender: LineSender, file: string, firstLine: number): Promise<void> {
  // The size of a pipe is unknown, so its progress shows a count without a bar.
  const size = (await stat(file).catch(() => null))?.size;
  const progress = new Progress();
  let passedBytes = 0;
  let first: Line | undefined;
  let count = 0;

  try {
    for await (const batch of batchesOfLines(chunksOf(file))) {
      await sender.send(batch.filter(({ number }) => number >= firstLine));
      first ??= batch[0];
      count += batch.length;
      passedBytes += batch.reduce((sum, { bytes }) => sum + bytes.length + 1, 0);
      progress.show(size ? passedBytes / size : null, `${formatCount(sender.sent.events)} sent`);
    }
  } finally {
    progress.clear();
  }

  // A file with one line may be right, so it is sent. It is more often in another format.
  const problem =
    first && count === 1 && sender.sent.events === 1 && findFormatProblem(first.bytes);
  if (problem) printNote(`The whole input was one line, and so became one event. ${problem}`);
}
