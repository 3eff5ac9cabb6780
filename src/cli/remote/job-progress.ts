import type { Job } from "../../client/index.ts";
import type { Purge } from "../../model/purge.ts";
import { formatSize } from "../../model/size.ts";
import type { CommandContext } from "./command.ts";
import { CommandError, EXIT, toCommandError } from "./errors.ts";
import { pluralize } from "./format.ts";
import { printNote, withInterruptMessage } from "./output.ts";
import { Progress } from "./progress.ts";

export const CANCEL_WORDS = {
  dead: { verb: "discard", done: "Discarded", noun: "dead letter" },
  pending: { verb: "cancel", done: "Cancelled", noun: "pending delivery" },
};

/**
 * Shows a job's progress, and returns the job once it is done. `expected` is how many events or
 * deliveries it is likely to handle, if that is known.
 */
export async function followJob<Followed extends Job>(
  { client }: CommandContext,
  job: Followed,
  expected: number | null,
): Promise<Followed> {
  const stillRunningMessage =
    `The job goes on in the gateway. Follow it with \`reknock jobs follow ${job.id}\`, ` +
    `or stop it with \`reknock jobs cancel ${job.id}\`.`;
  const progress = new Progress();

  const waiting = client.jobs.wait(job, {
    onProgress: (now) => progress.show(expected && countOf(now) / expected, describeJob(now)),
    onTrouble({ message }) {
      progress.clear();
      printNote(`${message} Trying again for a minute.`);
    },
  });
  const ended = await withInterruptMessage(
    () => `Stopped waiting. ${stillRunningMessage}`,
    () => waiting.finally(() => progress.clear()),
  ).catch((error) => {
    const { message, exitCode } = toCommandError(error);
    throw new CommandError(`${message} ${stillRunningMessage}`, exitCode);
  });

  if (ended.status === "done") return ended;
  throw new CommandError(`${job.id} was cancelled. ${describeJob(ended)}`, EXIT.incomplete);
}

/** What a job has done so far, as a sentence. */
export function describeJob(job: Job): string {
  const end = job.status === "running" ? " so far." : ".";
  if (job.kind === "purge") {
    return `${job.dryRun ? "Counted" : "Erased"} ${describePurge(job.result)}${end}`;
  }
  const { done, noun } = CANCEL_WORDS[job.filter.status === "pending" ? "pending" : "dead"];
  return `${job.dryRun ? "Counted" : done} ${pluralize(job.result.total, noun)}${end}`;
}

export function describePurge({ events, deliveries, bytes }: Purge): string {
  const size = formatSize(bytes);
  return `${pluralize(events, "event")} (${size}) and ${pluralize(deliveries, "delivery")}`;
}

function countOf(job: Job): number {
  return job.kind === "purge" ? job.result.events : job.result.total;
}
