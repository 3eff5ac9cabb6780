import { stat } from "node:fs/promises";
import type { Call } from "./command.ts";
import { EXIT, Failure, toFailure } from "./failure.ts";
import { counted, figure } from "./format.ts";
import { chunksOf } from "./input.ts";
import { batchesOfLines } from "./json-lines.ts";
import { type Envelope, LineSender } from "./line-sender.ts";
import { note, printJson, withLastWords } from "./output.ts";
import { Progress } from "./progress.ts";

/**
 * Runs `send --lines`: sends each line of a JSON Lines file as an event, and reports the result.
 */
export async function sendLines(
  { client, flags, answer }: Call<{ fromLine?: number }>,
  envelope: Envelope,
  file: string,
): Promise<void> {
  const firstLine = flags.fromLine ?? 1;
  const sender = new LineSender(client, envelope, firstLine);
  const { sent } = sender;

  try {
    await withLastWords(
      () => `Interrupted. ${sender.account()}`,
      () => sendFile(sender, file, firstLine),
    );
  } catch (error) {
    const { message, exitCode } = toFailure(error);
    if (flags.json) await printJson({ ...sent, nextLine: sender.nextLine });
    const isPartial = exitCode === EXIT.refused && sent.events > 0;
    throw new Failure(`${message} ${sender.account()}`, isPartial ? EXIT.incomplete : exitCode);
  }

  await answer({ ...sent, nextLine: null }, [
    `Sent ${counted(sent.events, "event")}, making ${counted(sent.deliveries, "delivery")}.`,
  ]);
  if (sent.unrouted > 0) {
    note(`${figure(sent.unrouted)} matched no destination. Check --type and --tenant.`);
  }
}

async function sendFile(sender: LineSender, file: string, firstLine: number): Promise<void> {
  // The size of a pipe is unknown, so its progress shows a count without a bar.
  const size = (await stat(file).catch(() => null))?.size;
  const progress = new Progress();
  let passedBytes = 0;

  try {
    for await (const batch of batchesOfLines(chunksOf(file))) {
      await sender.send(batch.filter(({ number }) => number >= firstLine));
      passedBytes += batch.reduce((sum, { bytes }) => sum + bytes.length + 1, 0);
      progress.show(size ? passedBytes / size : null, `${figure(sender.sent.events)} sent`);
    }
  } finally {
    progress.clear();
  }
}
