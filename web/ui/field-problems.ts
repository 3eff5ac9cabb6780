import { ApiError } from "../../src/client/index.ts";
import { type FieldError, quote, ReknockError } from "../../src/model/errors.ts";

/** A sentence for each wrong field, by the field's path in the request, such as `retry.base`. */
export type Problems = Record<string, string>;

/**
 * Rewords a refusal with the form's labels. `itemsOf` gives what was typed in a list field, so that
 * the wrong item can be quoted. The result is empty if the error is about no field of the form.
 */
export function problemsOf(
  error: unknown,
  labels: Record<string, string>,
  itemsOf: (name: string) => string[],
): Problems {
  const problems: Problems = {};
  for (const { path, message } of fieldErrorsOf(error)) {
    const depth = path.findIndex((_, last) => path.slice(0, last + 1).join(".") in labels) + 1;
    if (depth === 0) continue;

    const name = path.slice(0, depth).join(".");
    const key = path[depth];
    const item = typeof key === "number" ? itemsOf(name)[key] : key;
    const subject = item === undefined ? labels[name] : `${labels[name]}: ${quote(item)}`;
    problems[name] ??= `${subject} ${message}.`;
  }
  return problems;
}

function fieldErrorsOf(error: unknown): FieldError[] {
  const isRefusal = error instanceof ApiError || error instanceof ReknockError;
  return (isRefusal && error.fieldErrors) || [];
}
