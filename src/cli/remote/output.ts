import { once } from "node:events";
import { codeOf, printable } from "../../model/errors.ts";
import { EXIT } from "./failure.ts";

// Every line leaves through here and is made inert, so no stored text can drive the terminal.

/** Writes results, and waits while the reader is behind. */
export async function print(lines: string[]): Promise<void> {
  const text = lines.map((line) => `${printable(line)}\n`).join("");
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

/** What `print` spells out are JSON's own escapes, so a parser still reads the same value. */
export function printJson(value: unknown): Promise<void> {
  return print([JSON.stringify(value)]);
}

/** Tells the person something, apart from the results that a script may be reading. */
export function note(line: string): void {
  console.error(printable(line));
}

export function endWhenOutputCloses(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    // A reader such as `head` has had all that it wants.
    if (codeOf(error) === "EPIPE") process.exit();

    note(`error: Cannot write the output (${codeOf(error)}). Check where it goes.`);
    process.exit(EXIT.refused);
  });
}

/** Runs `work`. If Ctrl-C or SIGTERM ends it, says how things were left. */
export async function withLastWords<Result>(
  lastWords: () => string,
  work: () => Promise<Result>,
): Promise<Result> {
  function interrupt(): never {
    if (process.stderr.isTTY) note("");
    note(lastWords());
    process.exit(EXIT.interrupted);
  }

  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return work().finally(() => process.off("SIGINT", interrupt).off("SIGTERM", interrupt));
}
