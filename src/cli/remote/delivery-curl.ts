import { MAX_INLINE_BODY_BYTES, toCurl } from "../../model/curl.ts";
import { MASK } from "../../model/mask.ts";
import type { CommandContext } from "./command.ts";
import { CommandError } from "./errors.ts";
import { pluralize } from "./format.ts";
import { printNote } from "./output.ts";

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
  if (attempt.error?.kind === "expression") {
    throw new CommandError(`That attempt made no request. ${attempt.error.message}`);
  }
  if (!attempt.request) {
    throw new CommandError("An older version of Reknock made that attempt, and kept no request.");
  }

  const isShort = Number(attempt.request.headers["content-length"]) <= MAX_INLINE_BODY_BYTES;
  const payload = isShort ? await client.events.payload(eventId) : undefined;
  const { command, file, hasMasks } = toCurl(attempt.request, payload);
  await printResult({ command }, command.split("\n"));
  if (file && attempt.request.body === undefined) {
    printNote(`First save the payload: reknock events payload ${eventId} > ${file}`);
  } else if (file) {
    printNote(
      `A transform made the body. First save it as ${file}, from \`reknock destinations preview\`.`,
    );
  }
  if (hasMasks) printNote(`Replace each ${MASK} with the real value.`);
}
