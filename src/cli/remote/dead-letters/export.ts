import { isUtf8 } from "node:buffer";
import { ignoreNotFound } from "../../../client/errors.ts";
import type { Client, Delivery } from "../../../client/index.ts";
import type { CommandContext } from "../command.ts";
import { CommandError, toCommandError } from "../errors.ts";
import { type FilterFlags, toFilter } from "../filter.ts";
import { formatCount, pluralize } from "../format.ts";
import { print, printNote } from "../output.ts";
import { Progress } from "../progress.ts";

/** How many dead letters are fetched at once, and so the most payloads held in memory. */
const READ_AHEAD = 8;

const CSV_FIELDS = [
  "id",
  "eventId",
  "eventType",
  "destinationId",
  "tenant",
  "reason",
  "lastStatusCode",
  "attemptCount",
  "createdAt",
  "finishedAt",
] as const;

export async function exportDeadLetters({
  client,
  flags,
}: CommandContext<FilterFlags & { csv?: boolean }>) {
  const deadLetters = client.deliveries.iterate({ ...toFilter(flags), status: "dead" });
  const progress = process.stdout.isTTY ? null : new Progress();
  let count = 0;

  try {
    for await (const group of inGroups(deadLetters)) {
      const lines = flags.csv ? group.map(toCsv) : await toJsonLines(client, group);
      await print(flags.csv && count === 0 ? [CSV_FIELDS.join(), ...lines] : lines);
      count += lines.length;
      progress?.show(null, `${formatCount(count)} exported`);
    }
  } catch (error) {
    const { message, exitCode } = toCommandError(error);
    const state =
      count > 0 ? ` The export is incomplete: it ends after ${formatCount(count)}.` : "";
    throw new CommandError(message + state, exitCode);
  } finally {
    progress?.clear();
  }
  printNote(`Exported ${pluralize(count, "dead letter")}.`);
}

async function* inGroups(deadLetters: AsyncIterable<Delivery>): AsyncGenerator<Delivery[]> {
  const group: Delivery[] = [];
  for await (const deadLetter of deadLetters) {
    if (group.push(deadLetter) === READ_AHEAD) yield group.splice(0);
  }
  if (group.length > 0) yield group;
}

async function toJsonLines(client: Client, deadLetters: Delivery[]): Promise<string[]> {
  // A purge or retention can erase a dead letter after it was listed.
  const records = deadLetters.map((deadLetter) =>
    withEvent(client, deadLetter).catch(ignoreNotFound),
  );
  return (await Promise.all(records)).flatMap((record) => (record ? JSON.stringify(record) : []));
}

/** The payload is exported as a string, not nested JSON, so that no parser rounds its numbers. */
async function withEvent({ events }: Client, deadLetter: Delivery) {
  const { source, contentType, contentEncoding, orderingKey, payloadErased } = await events.get(
    deadLetter.eventId,
  );
  const payload = payloadErased
    ? { payloadErased }
    : asText(Buffer.from(await events.payload(deadLetter.eventId)));
  return { ...deadLetter, source, contentType, contentEncoding, orderingKey, ...payload };
}

function asText(bytes: Buffer) {
  return isUtf8(bytes)
    ? { payload: bytes.toString() }
    : { payloadBase64: bytes.toString("base64") };
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function toCsv(deadLetter: Delivery): string {
  return CSV_FIELDS.map((field) => String(deadLetter[field] ?? ""))
    .map((cell) => cell.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""'))
    .map((cell) => `"${cell}"`)
    .join();
}
