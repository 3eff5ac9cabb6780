import { once } from "node:events";
import { codeOf, printable } from "../../model/errors.ts";
import { EXIT } from "./errors.ts";

// Every line is printed through this file, which escapes control characters so that stored text
// cannot send commands to the terminal.

/** Writes to standard output, and waits if its buffer is full. */
export async function print(lines: string[]): Promise<void> {
  const text = lines.map((line) => `${printable(line)}\n`).join("");
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

/** The escapes that `print` adds are valid in JSON, so a parser still reads the same value. */
export function printJson(value: unknown): Promise<void> {
  return print([JSON.stringify(value)]);
}

/** Writes the exact bytes to a file or pipe. A terminal gets them as escaped text. */
export async function printBytes(bytes: Uint8Array): Promise<void> {
  if (process.stdout.isTTY) return print(new TextDecoder().decode(bytes).split(/\r?\n/));
  if (!process.stdout.write(bytes)) await once(process.stdout, "drain");
}

/** Writes to standard error, apart from the results that a script may be reading. */
export function printNote(line: string): void {
  console.error(printable(line));
}

export function exitWhenOutputCloses(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    // A reader such as `head` has closed the pipe, which is not an error.
    if (codeOf(error) === "EPIPE") process.exit();

    printNote(`error: Cannot write the output (${codeOf(error)}). Check where it goes.`);
    process.exit(EXIT.refused);
  });
}

/** Runs `work`. On Ctrl-C or SIGTERM, prints the message from `getMessage` and exits. */
export async function withInterruptMessage<Result>(
  getMessage: () => string,
  work: () => Promise<Result>,
): Promise<Result> {
  function interrupt(): never {
    if (process.stderr.isTTY) printNote("");
    printNote(getMessage());
    process.exit(EXIT.interrupted);
  }

  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return work().finally(() => process.off("SIGINT", interrupt).off("SIGTERM", interrupt));
}
