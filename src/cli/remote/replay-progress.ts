import { setTimeout as sleep } from "node:timers/promises";
import type { Client, Replay } from "../../client/index.ts";
import type { CommandContext } from "./command.ts";
import { CommandError, EXIT, toCommandError } from "./errors.ts";
import { formatCount } from "./format.ts";
import { printNote, withInterruptMessage } from "./output.ts";
import { POLL_MS, retryWhileUnavailable } from "./polling.ts";
import { Progress } from "./progress.ts";

/** Shows a replay's progress until it ends, and then how it ended. */
export async function followReplay(
  { client, printResult }: CommandContext,
  replay: Replay,
  heading: string,
) {
  const { id } = replay;
  const stillRunningMessage =
    `The replay goes on. Follow it with \`reknock replays follow ${id}\`, ` +
    `or stop it with \`reknock replays cancel ${id}\`.`;

  const ended = await withInterruptMessage(
    () => stillRunningMessage,
    () => watch(client, replay, heading),
  ).catch((error) => {
    const { message, exitCode } = toCommandError(error);
    throw new CommandError(`${message} ${stillRunningMessage}`, exitCode);
  });

  await printResult(ended, describeEnd(ended));
  if (ended.status === "cancelled" || ended.skipped > 0) process.exitCode = EXIT.incomplete;
}

export function describeEnd({ status, total, replayed, skipped }: Replay): string[] {
  const outcome =
    `${status === "cancelled" ? "Cancelled after replaying" : "Replayed"} ` +
    `${formatCount(replayed)} of ${formatCount(total)}. Any that fail are retried as usual.`;
  const whySkipped =
    `Skipped ${formatCount(skipped)}: their destination is disabled or deleted, ` +
    "or they were replayed, discarded or erased meanwhile. " +
    "Resume a disabled destination, then replay again.";
  return skipped > 0 ? [outcome, whySkipped] : [outcome];
}

async function watch(client: Client, first: Replay, heading: string): Promise<Replay> {
  const progress = new Progress();
  let replay = first;
  let shownError: string | null = null;
  printNote(heading);

  while (replay.status === "running") {
    const { total, replayed, skipped, error } = replay;
    if (error && error !== shownError)
      printNote(`The replay is failing, and keeps trying: ${error}`);
    shownError = error;
    const text =
      `${formatCount(replayed)} of ${formatCount(total)} replayed, ` +
      `${formatCount(skipped)} skipped`;
    progress.show((replayed + skipped) / Math.max(total, 1), text);

    await sleep(POLL_MS);
    replay = await retryWhileUnavailable(() =>
      client.replays.get(first.id).finally(() => progress.clear()),
    );
  }
  return replay;
}
