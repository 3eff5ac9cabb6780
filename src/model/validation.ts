import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import { type ErrorCode, type FieldError, printable, quote, ReknockError } from "./errors.ts";
import { anyId } from "./fields.ts";

type Issue = z.core.$ZodIssue;

export interface Wording {
  /** What the whole input is called. */
  subject?: string;
  /** What one of its keys is called. */
  noun?: string;
  /** Turns a top-level key into the name that the user typed, such as a flag's. */
  rename?: (key: string) => string;
  code?: ErrorCode;
}

const MAX_ISSUES = 3;
const MAX_FIELD_ERRORS = 20;

/** Validates input, or throws one message that names each wrong field and what it must be. */
export function parse<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  wording: Wording = {},
): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;

  // Parse again to get the messages. Passing options the first time would slow every valid parse.
  const { issues } = schema.safeParse(input, { error: describeExpected }).error ?? result.error;
  const sorted = issues
    .flatMap(unwrapUnion)
    .sort((a, b) => Number(isUnknownKey(b)) - Number(isUnknownKey(a)));
  const sentences = sorted.slice(0, MAX_ISSUES).map((issue) => sentence(issue, wording));
  const fieldErrors = sorted
    .filter((issue) => issue.path.length > 0 && !isUnknownKey(issue))
    .slice(0, MAX_FIELD_ERRORS)
    .map(toFieldError);
  throw new ReknockError(wording.code ?? "invalid_request", sentences.join(" "), {
    fieldErrors: fieldErrors.length > 0 ? fieldErrors : undefined,
  });
}

export function parseId(id: unknown): string {
  return parse(anyId, id, { subject: "The id" });
}

/** "Did you mean …?" if a known name is near, and otherwise the known names. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return "None is taken here.";

  const nearest = closest(name.slice(0, 80), known);
  const isNear = distance(name.slice(0, 80).toLowerCase(), nearest.toLowerCase()) <= 2;
  return isNear ? `Did you mean "${nearest}"?` : `Use one of: ${known.join(", ")}.`;
}

function sentence(issue: Issue, wording: Wording): string {
  const { subject = "The body", noun = "field", rename = String } = wording;
  const nameOf = ([first, ...rest]: PropertyKey[]) =>
    z.core.toDotPath([rename(String(first)), ...rest]).replace(/^\["(-.*?)"\]/, "$1");

  if (issue.code === "unrecognized_keys") {
    return `Unknown ${noun} ${quote(nameOf([...issue.path, issue.keys[0] ?? ""]))}. ${issue.message}`;
  }
  const name = issue.path.length === 0 ? subject : printable(nameOf(issue.path).slice(0, 120));
  return `${name} ${messageOfIssue(issue)}.`;
}

function toFieldError(issue: Issue): FieldError {
  const path = issue.path.map((key) => (typeof key === "number" ? key : String(key).slice(0, 200)));
  return { path, message: messageOfIssue(issue) };
}

function messageOfIssue(issue: Issue): string {
  return (issue.code === "invalid_key" && issue.issues[0]?.message) || issue.message;
}

function isUnknownKey(issue: Issue): boolean {
  return issue.code === "unrecognized_keys";
}

/** If a union failed on a field of its object branch, report that field rather than the union. */
function unwrapUnion(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union") return [issue];

  const branch = issue.errors.find((issues) =>
    issues.some((inner) => inner.path.length > 0 || isUnknownKey(inner)),
  );
  return branch?.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

const TYPE_NAMES: Record<string, string> = {
  string: "one piece of text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a JSON object",
  record: "a JSON object",
};

function describeExpected(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return "is required";
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be one of: ${issue.values.join(", ")}`;
    case "too_small":
      if (issue.minimum === 1 && unitOf(issue.origin)) return "must not be empty";
      return `must be at least ${issue.minimum}${unitOf(issue.origin)}`;
    case "too_big":
      return `must be at most ${issue.maximum.toLocaleString("en")}${unitOf(issue.origin)}`;
    case "unrecognized_keys": {
      const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
      return suggest(issue.keys[0] ?? "", known);
    }
    default:
      return undefined;
  }
}

function unitOf(origin: string): string {
  if (origin === "string") return " characters";
  return origin === "array" ? " items" : "";
}
