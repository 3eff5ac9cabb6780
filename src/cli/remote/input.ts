import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import { codeOf, quote } from "../../model/errors.ts";
import { MEGABYTE } from "../../model/size.ts";
import { CommandError } from "./errors.ts";
import { printNote } from "./output.ts";

export const STANDARD_INPUT = "-";

/** Streams the bytes of a file, or of standard input. */
export async function* chunksOf(file: string): AsyncGenerator<Buffer> {
  try {
    yield* file === STANDARD_INPUT
      ? process.stdin
      : createReadStream(file, { highWaterMark: MEGABYTE });
  } catch (error) {
    throw new CommandError(`Cannot read ${quote(file)} (${codeOf(error)}). Give a readable file.`);
  }
}

/**
 * Reads `--secret`. With "-", the secret comes from standard input, which keeps it out of `ps` and
 * the shell's history.
 */
export async function readSecret(flag: string | undefined): Promise<string | undefined> {
  if (flag !== STANDARD_INPUT) return flag;

  if (process.stdin.isTTY) printNote("Paste the secret, then press Enter and Ctrl-D.");
  return (await text(process.stdin)).trim();
}
