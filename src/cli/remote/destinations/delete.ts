import type { CommandContext } from "../command.ts";
import { type ConfirmationFlags, confirm } from "../confirmation.ts";
import { pluralize } from "../format.ts";
import { printNote } from "../output.ts";

type Flags = ConfirmationFlags & { discardDeadLetters?: boolean };

export async function deleteDestination(context: CommandContext<Flags>, id: string): Promise<void> {
  const { client, flags, printResult } = context;
  const { tenant, url } = await client.destinations.get(id);
  const { backlog } = await client.destinations.lane(id);
  const filter = { destinationId: id, tenant };
  const { total } = await client.deliveries.cancelMany({ filter, dryRun: true });

  const deadLetters = pluralize(total, "dead letter");
  const shouldDiscard = total > 0 && flags.discardDeadLetters;
  if (total > 0 && !shouldDiscard) {
    printNote(
      `${id} has ${deadLetters}, which cannot be replayed once it is deleted. ` +
        "`reknock backfill` can send the events to another destination, and " +
        `\`reknock dead-letters discard --destination ${id}\` clears them.`,
    );
  }
  await confirm(
    flags,
    `delete ${id} (${url}) and cancel its ${pluralize(backlog, "pending delivery")}` +
      (shouldDiscard ? `, and discard its ${deadLetters}` : ""),
  );

  await client.destinations.delete(id);
  const discarded = shouldDiscard ? (await client.deliveries.cancelMany({ filter })).total : 0;
  const also = shouldDiscard ? `, and discarded ${pluralize(discarded, "dead letter")}` : "";
  await printResult({ id, deleted: true }, [`Deleted ${id}${also}. Its history is kept.`]);
}
