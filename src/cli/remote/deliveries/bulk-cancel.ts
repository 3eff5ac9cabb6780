import { remoteAction } from "../command.ts";
import { type ConfirmationFlags, confirm } from "../confirmation.ts";
import { type FilterFlags, limitToNow, toFilter } from "../filter.ts";
import { pluralize } from "../format.ts";
import { CANCEL_WORDS, describeJob, followJob } from "../job-progress.ts";

/** The action that discards dead letters, or cancels pending deliveries, by filter. */
export function cancelMatches(status: keyof typeof CANCEL_WORDS) {
  const { verb, noun } = CANCEL_WORDS[status];

  return remoteAction<FilterFlags & ConfirmationFlags>(async (context) => {
    const { client, flags, printResult } = context;
    const filter = await limitToNow(client, { ...toFilter(flags), status });
    const matches = await client.deliveries.cancelMany({ filter, dryRun: true });
    const action = `${verb} ${pluralize(matches.total, noun)}`;
    if (matches.total === 0) return printResult(matches, ["Nothing matches."]);
    if (flags.dryRun) return printResult(matches, [`This would ${action}.`]);

    await confirm(flags, action);
    const started = await client.jobs.create({ kind: "cancel", filter });
    const job = await followJob(context, started, matches.total);
    await printResult(job.result, [describeJob(job)]);
  });
}
