import type { SourceLocation } from "@marcbachmann/cel-js";
import { codeOf, messageOf, printable, quote } from "../model/errors.ts";

const MAX_SUMMARY_LENGTH = 200;

/** How CEL spells what other languages' users type. */
const SPELLINGS: Record<string, string> = { and: "&&", or: "||", "=": "==" };

/** A fault in an expression or its input. It has the `summary` and `node` of the library's errors. */
export class ExpressionError extends Error {
  readonly summary: string;
  readonly node: SourceLocation | undefined;

  constructor(summary: string, node?: SourceLocation) {
    super(summary);
    this.summary = summary;
    this.node = node;
  }

  static resultTooLarge(maxBytes: number): ExpressionError {
    const limit = maxBytes.toLocaleString("en");
    return new ExpressionError(`Its result is over the limit of ${limit} bytes for this payload`);
  }
}

/** The error on one line, with its position in the expression if it has one. */
export function describeError(error: unknown): string {
  const { summary = messageOf(error), node }: Partial<ExpressionError> = Object(error);
  const rest = node?.input?.slice(node.pos) ?? "";
  const text = printable(reword(summary, rest).slice(0, MAX_SUMMARY_LENGTH)).replace(/\.$/, "");
  if (node?.input === undefined) return text;

  const lines = node.input.slice(0, node.pos).split("\n");
  return `${text}, at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

/** Adds the remedy to the library's commonest messages. `rest` is the expression from the fault on. */
function reword(summary: string, rest: string): string {
  if (summary.startsWith("Unexpected")) {
    const [written = ""] = /^(and\b|or\b|=|[‘’“”])/i.exec(rest) ?? [];
    const remedy = SPELLINGS[written.toLowerCase()] ?? "straight quotes";
    return written ? `Unexpected ${quote(written)} (write ${remedy})` : summary;
  }
  if (summary.startsWith("Unknown variable")) {
    return `${summary} (use body, headers or event, and put text in quotes)`;
  }
  if (/^no such overload: (string|dyn<string>) \+/.test(summary)) {
    return `${summary} (string() turns a number into text)`;
  }
  return summary.replace(
    /^No such key: index out of bounds, index (-?\d+).*/,
    "The list has no item $1",
  );
}

/** The name of the field whose absence caused the error. Null for any other error. */
export function missingFieldOf(error: unknown): string | null {
  if (codeOf(error) !== "no_such_key") return null;

  const { summary = "" }: Partial<ExpressionError> = Object(error);
  return summary.replace("No such key: ", "").slice(0, MAX_SUMMARY_LENGTH);
}
