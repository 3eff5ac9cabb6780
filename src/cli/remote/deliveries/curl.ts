import { needsPayload, toCurl } from "../../../model/curl.ts";
import { MASK } from "../../../model/mask.ts";
import { endsBeforeRequest } from "../../../policy/classification.ts";
import type { CommandContext } from "../command.ts";
import { CommandError } from "../errors.ts";
import { pluralize } from "../format.ts";
import { printNote } from "../output.ts";

/** Prints one attempt's request as a curl command: the last, unless `--attempt` names another. */
export async function printCurl(
  { client, flags, printResult }: CommandContext<{ attempt?: number }>,
  id: string,
): Promise<void> {
  const { attempts, eventId } = await client.deliveries.get(id);
  const attempt = attempts.findLast(({ number }) => number === (flags.attempt ?? number));
  if (!attempt) {
    throw new CommandError(`The delivery has had ${pluralize(attempts.length, "attempt")}.`);
  }
  if (attempt.error && endsBeforeRequest(attempt.error.kind)) {
    throw new CommandError(`That attempt made no request. ${attempt.error.message}`);
  }
  if (!attempt.request) {
    throw new CommandError("An older version of Reknock made that attempt, and kept no request.");
  }

  const payload = needsPayload(attempt.request) ? await client.events.payload(eventId) : undefined;
  const { command, file, hasMasks } = toCurl(attempt.request, payload);
  await printResult({ command }, command.split("\n"));
  if (file && attempt.request.body === undefined) {
    printNote(`First save the payload: reknock events payload ${eventId} > ${file}`);
  } else if (file && attempt.request.body === null) {
    const cause = "it is over 64 KB, the transform has changed, or the payload was erased";
    printNote(`The body that a transform made is not known: ${cause}. Put one in ${file}.`);
  } else if (file) {
    const field = `.attempts[] | select(.number == ${attempt.number}).request.body`;
    const read = `reknock deliveries show ${id} --json | jq -j '${field}'`;
    printNote(`First save the body that the transform made: ${read} > ${file}`);
  }
  if (hasMasks) printNote(`Replace each ${MASK} with the real value.`);
}
