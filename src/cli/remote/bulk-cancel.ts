import { remote } from "./command.ts";
import { type ConfirmationFlags, confirm } from "./confirmation.ts";
import { type FilterFlags, toFilter, upToNow } from "./filter.ts";
import { counted } from "./format.ts";
import { withLastWords } from "./output.ts";

const WORDS = {
  dead: { verb: "discard", done: "Discarded", noun: "dead letter" },
  pending: { verb: "cancel", done: "Cancelled", noun: "pending delivery" },
};

/** The action that discards dead letters, or cancels pending deliveries, by filter. */
export function cancelMatches(status: keyof typeof WORDS) {
  const { verb, done, noun } = WORDS[status];

  return remote<FilterFlags & ConfirmationFlags>(async ({ client, flags, answer }) => {
    const filter = await upToNow(client, { ...toFilter(flags), status });
    const matches = await client.deliveries.cancelMany({ filter, dryRun: true });
    const action = `${verb} ${counted(matches.total, noun)}`;
    if (matches.total === 0) return answer(matches, ["Nothing matches."]);
    if (flags.dryRun) return answer(matches, [`This would ${action}.`]);

    await confirm(flags, action);
    const cancelled = await withLastWords(
      () => `Stopped waiting. The gateway goes on to ${verb} them.`,
      () => client.deliveries.cancelMany({ filter }),
    );
    await answer(cancelled, [`${done} ${counted(cancelled.total, noun)}.`]);
  });
}
