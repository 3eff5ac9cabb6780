import { printable } from "./errors.ts";

/** Turns a message into a part of a longer sentence, on one line and with no full stop. */
export function asClause(message: string): string {
  const lowered = message.replace(/(^|\. )([A-Z])(?=[a-z ])/g, (_, stop: string, letter: string) =>
    stop ? `; ${letter.toLowerCase()}` : letter.toLowerCase(),
  );
  return printable(lowered.replace(/\.$/, ""));
}
