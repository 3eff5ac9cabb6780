import { isUtf8 } from "node:buffer";
import { ApiError, type Client, type Delivery } from "../../client/index.ts";
import type { Call } from "./command.ts";
import { Failure, toFailure } from "./failure.ts";
import { type FilterFlags, toFilter } from "./filter.ts";
import { counted, figure } from "./format.ts";
import { note, print } from "./output.ts";
import { Progress } from "./progress.ts";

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

export async function exportDeadLetters({ client, flags }: Call<FilterFlags & { csv?: boolean }>) {
  const letters = client.deliveries.iterate({ ...toFilter(flags), status: "dead" });
  const progress = process.stdout.isTTY ? null : new Progress();
  let count = 0;

  try {
    for await (const group of inGroups(letters)) {
      const lines = flags.csv ? group.map(toCsv) : await toJsonLines(client, group);
      await print(flags.csv && count === 0 ? [CSV_FIELDS.join(), ...lines] : lines);
      count += lines.length;
      progress?.show(null, `${figure(count)} exported`);
    }
  } catch (error) {
    const { message, exitCode } = toFailure(error);
    const state = count > 0 ? ` The export is incomplete: it ends after ${figure(count)}.` : "";
    throw new Failure(message + state, exitCode);
  } finally {
    progress?.clear();
  }
  note(`Exported ${counted(count, "dead letter")}.`);
}

async function* inGroups(letters: AsyncIterable<Delivery>): AsyncGenerator<Delivery[]> {
  const group: Delivery[] = [];
  for await (const letter of letters) {
    if (group.push(letter) === READ_AHEAD) yield group.splice(0);
  }
  if (group.length > 0) yield group;
}

async function toJsonLines(client: Client, letters: Delivery[]): Promise<string[]> {
  const records = letters.map((letter) => withEvent(client, letter).catch(unlessErased));
  return (await Promise.all(records)).flatMap((record) => (record ? JSON.stringify(record) : []));
}

/** The payload is exported as a string, not nested JSON, so that no parser rounds its numbers. */
async function withEvent({ events }: Client, letter: Delivery) {
  const { source, contentType, contentEncoding, orderingKey } = await events.get(letter.eventId);
  const bytes = Buffer.from(await events.payload(letter.eventId));
  const payload = isUtf8(bytes)
    ? { payload: bytes.toString() }
    : { payloadBase64: bytes.toString("base64") };
  return { ...letter, source, contentType, contentEncoding, orderingKey, ...payload };
}

/** A purge or retention can erase a dead letter after it was listed. */
function unlessErased(error: unknown): null {
  if (error instanceof ApiError && error.code === "not_found") return null;
  throw error;
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function toCsv(letter: Delivery): string {
  return CSV_FIELDS.map((field) => String(letter[field] ?? ""))
    .map((cell) => cell.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""'))
    .map((cell) => `"${cell}"`)
    .join();
}
