import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "commander";
import type { Client, Replay } from "../../client/index.ts";
import { formatDuration } from "../../model/duration.ts";
import { describeOutcomes, explainShortfalls } from "../../model/replay-text.ts";
import type { CommandContext } from "./command.ts";
import { CommandError, EXIT, toCommandError } from "./errors.ts";
import { formatCount } from "./format.ts";
import { printNote, withInterruptMessage } from "./output.ts";
import { POLL_MS, retryWhileUnavailable } from "./polling.ts";
import { Progress } from "./progress.ts";

/** Once all is queued, `--wait` stops waiting for results if none comes for this long. */
const RESULT_TIMEOUT_MS = 5000;

export interface WaitFlags {
  wait?: boolean;
}

export function withWaitFlag(command: Command): Command {
  const summary = "also wait for the results, and exit with 6 unless all were delivered";
  return command.addOption(new Option("--wait", summary).conflicts("detach"));
}

export function describePace(total: number, perSecond: number): string {
  const duration = formatDuration(Math.ceil(total / perSecond) * 1000);
  return `at ${formatCount(perSecond)} a second, in about ${duration}`;
}

/** Shows a replay's progress until it ends, and then how it ended. */
export async function followReplay(
  { client, flags, printResult }: CommandContext<WaitFlags>,
  replay: Replay,
  heading: string,
) {
  const { id, kind } = replay;
  const stillRunningMessage =
    `The ${kind} goes on. Follow it with \`reknock replays follow ${id}\`, ` +
    `or stop it with \`reknock replays cancel ${id}\`.`;

  const ended = await withInterruptMessage(
    () => stillRunningMessage,
    () => watch(client, replay, heading, flags),
  ).catch((error) => {
    const { message, exitCode } = toCommandError(error);
    throw new CommandError(`${message} ${stillRunningMessage}`, exitCode);
  });

  await printResult(ended, describeEnd(ended));
  const undelivered = flags.wait ? ended.replayed - ended.outcomes.succeeded : 0;
  // An event that a filter leaves out was never meant to be delivered.
  const skipped = ended.skipped - (ended.skippedBy.filtered ?? 0);
  if (ended.status === "cancelled" || skipped + undelivered > 0) {
    process.exitCode = EXIT.incomplete;
  }
}

export function describeEnd(replay: Replay): string[] {
  const { kind, status, total, replayed } = replay;
  const [done, doing] = kind === "backfill" ? ["Queued", "queueing"] : ["Replayed", "replaying"];
  const results = describeOutcomes(replay);
  const outcome =
    `${status === "cancelled" ? `Cancelled after ${doing}` : done} ` +
    `${formatCount(replayed)} of ${formatCount(total)}.${results && ` ${results}.`}`;
  return [outcome, ...explainShortfalls(replay)];
}

function countHeldUp({ pendingBy }: Replay): number {
  return Object.values(pendingBy).reduce((sum, count) => sum + count, 0);
}

function isSending(replay: Replay, idleMs: number, { wait }: WaitFlags): boolean {
  if (!wait || replay.status !== "done") return replay.status === "running";
  return replay.outcomes.pending > countHeldUp(replay) && idleMs < RESULT_TIMEOUT_MS;
}

async function watch(
  client: Client,
  first: Replay,
  heading: string,
  flags: WaitFlags,
): Promise<Replay> {
  const progress = new Progress();
  let replay = first;
  let shownError: string | null = null;
  let shownReasons = "";
  let progressedAt = performance.now();
  printNote(heading);

  while (isSending(replay, performance.now() - progressedAt, flags)) {
    const { total, replayed, skipped, outcomes, pendingBy, error } = replay;
    const reasons = Object.keys(pendingBy).filter((reason) => reason !== "retrying");
    if (reasons.length > 0 && String(reasons) !== shownReasons) {
      printNote(explainShortfalls(replay).join(" "));
    }
    shownReasons = String(reasons);
    if (error && error !== shownError)
      printNote(`The replay is failing, and keeps trying: ${error}`);
    shownError = error;
    const text =
      `${formatCount(replayed)} of ${formatCount(total)} replayed, ` +
      `${formatCount(outcomes.dead)} dead, ${formatCount(skipped)} skipped`;
    progress.show((replayed + skipped - outcomes.pending) / Math.max(total, 1), text);

    await sleep(POLL_MS);
    replay = await retryWhileUnavailable(() =>
      client.replays.get(first.id).finally(() => progress.clear()),
    );
    const hasProgressed =
      replay.replayed !== replayed || replay.outcomes.pending !== outcomes.pending;
    if (hasProgressed) progressedAt = performance.now();
  }
  return replay;
}
