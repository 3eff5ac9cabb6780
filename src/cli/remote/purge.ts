import type { Command } from "commander";
import type { Purge } from "../../model/purge.ts";
import { formatSize } from "../../model/size.ts";
import { type Call, remote, remoteCommand } from "./command.ts";
import { type ConfirmationFlags, confirm, withConfirmationFlags } from "./confirmation.ts";
import { Failure } from "./failure.ts";
import { type FilterFlags, upToNow, withTimeFlags } from "./filter.ts";
import { counted } from "./format.ts";
import { note, withLastWords } from "./output.ts";
import { once } from "./values.ts";

const EXAMPLES = `
Examples:
  reknock purge --until 7d --dry-run
  reknock purge --event evt_… --include-undelivered
  reknock purge --tenant acme --include-undelivered --yes`;

interface Flags extends FilterFlags, ConfirmationFlags {
  source?: string;
  unrouted?: boolean;
  includeUndelivered?: boolean;
}

export function purgeCommand(): Command {
  const command = remoteCommand("purge", "erase events and their history, for good", EXAMPLES)
    .option("--event <id>", "only this event", once(String))
    .option("--tenant <name>", "only this tenant's", once(String))
    .option("--source <id>", "only from this source", once(String))
    .option("--type <type>", "only of this event type", once(String))
    .option("--unrouted", "only those that matched no destination");
  return withConfirmationFlags(withTimeFlags(command))
    .option("--include-undelivered", "also those with a pending delivery or a dead letter")
    .action(remote(purge));
}

async function purge({ client, flags, answer }: Call<Flags>): Promise<void> {
  const { event: eventId, tenant, source, type, unrouted, since, until } = flags;
  const given = { eventId, tenant, source, type, unrouted, since, until };
  if (Object.values(given).every((value) => value === undefined)) {
    throw new Failure("Say what to erase, with --event, --tenant or --until, for example.");
  }

  const filter = await upToNow(client, given);
  const input = { filter, includeUndelivered: flags.includeUndelivered };
  const matches = await client.events.purge({ ...input, dryRun: true });
  if (matches.kept > 0) {
    note(
      `Keeping ${counted(matches.kept, "event")} with a pending delivery or a dead letter. ` +
        "--include-undelivered erases those too.",
    );
  }
  if (matches.events === 0) return answer(matches, ["There is nothing to erase."]);
  if (flags.dryRun) return answer(matches, [`This would erase ${describe(matches)}.`]);

  await confirm(flags, `erase ${describe(matches)} for good`);
  const erased = await withLastWords(
    () => "Stopped waiting. The gateway goes on with the purge.",
    () => client.events.purge(input),
  );
  await answer(erased, [`Erased ${describe(erased)}.`]);
}

function describe({ events, deliveries, bytes }: Purge): string {
  return `${counted(events, "event")} (${formatSize(bytes)}) and ${counted(deliveries, "delivery")}`;
}
