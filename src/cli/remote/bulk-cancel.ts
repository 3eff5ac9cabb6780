import { remoteAction } from "./command.ts";
import { type ConfirmationFlags, confirm } from "./confirmation.ts";
import { type FilterFlags, limitToNow, toFilter } from "./filter.ts";
import { pluralize } from "./format.ts";
import { withInterruptMessage } from "./output.ts";

const WORDS = {
  dead: { verb: "discard", done: "Discarded", noun: "dead letter" },
  pending: { verb: "cancel", done: "Cancelled", noun: "pending delivery" },
};

/** The action that discards dead letters, or cancels pending deliveries, by filter. */
export function cancelMatches(status: keyof typeof WORDS) {
  const { verb, done, noun } = WORDS[status];

  return remoteAction<FilterFlags & ConfirmationFlags>(async ({ client, flags, printResult }) => {
    const filter = await limitToNow(client, { ...toFilter(flags), status });
    const matches = await client.deliveries.cancelMany({ filter, dryRun: true });
    const action = `${verb} ${pluralize(matches.total, noun)}`;
    if (matches.total === 0) return printResult(matches, ["Nothing matches."]);
    if (flags.dryRun) return printResult(matches, [`This would ${action}.`]);

    await confirm(flags, action);
    const cancelled = await withInterruptMessage(
      () => `Stopped waiting. The gateway goes on to ${verb} them.`,
      () => client.deliveries.cancelMany({ filter }),
    );
    await printResult(cancelled, [`${done} ${pluralize(cancelled.total, noun)}.`]);
  });
}
