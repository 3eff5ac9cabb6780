import { setTimeout as sleep } from "node:timers/promises";
import type { Client, Replay } from "../../client/index.ts";
import type { Call } from "./command.ts";
import { EXIT, Failure, toFailure } from "./failure.ts";
import { figure } from "./format.ts";
import { note, withLastWords } from "./output.ts";
import { POLL_MS, patiently } from "./polling.ts";
import { Progress } from "./progress.ts";

/** Shows a replay's progress until it ends, and then how it ended. */
export async function followReplay({ client, answer }: Call, replay: Replay, heading: string) {
  const { id } = replay;
  const goesOn =
    `The replay goes on. Follow it with \`reknock replays follow ${id}\`, ` +
    `or stop it with \`reknock replays cancel ${id}\`.`;

  const ended = await withLastWords(
    () => goesOn,
    () => watch(client, replay, heading),
  ).catch((error) => {
    const { message, exitCode } = toFailure(error);
    throw new Failure(`${message} ${goesOn}`, exitCode);
  });

  await answer(ended, describeEnd(ended));
  if (ended.status === "cancelled" || ended.skipped > 0) process.exitCode = EXIT.incomplete;
}

export function describeEnd({ status, total, replayed, skipped }: Replay): string[] {
  const outcome =
    `${status === "cancelled" ? "Cancelled after replaying" : "Replayed"} ` +
    `${figure(replayed)} of ${figure(total)}. Any that fail are retried as usual.`;
  const whySkipped =
    `Skipped ${figure(skipped)}: their destination is disabled or deleted, or they were replayed, ` +
    "discarded or erased meanwhile. Resume a disabled destination, then replay again.";
  return skipped > 0 ? [outcome, whySkipped] : [outcome];
}

async function watch(client: Client, first: Replay, heading: string): Promise<Replay> {
  const progress = new Progress();
  let replay = first;
  note(heading);

  while (replay.status === "running") {
    const { total, replayed, skipped } = replay;
    const text = `${figure(replayed)} of ${figure(total)} replayed, ${figure(skipped)} skipped`;
    progress.show((replayed + skipped) / Math.max(total, 1), text);

    await sleep(POLL_MS);
    replay = await patiently(() => client.replays.get(first.id).finally(() => progress.clear()));
  }
  return replay;
}
