import { invalidField } from "../../src/model/errors.ts";
import { findHeaderName } from "../../src/model/header-names.ts";

type Headers = Record<string, string>;

export function formatHeaders(headers: Headers | null | undefined): string {
  return Object.entries(headers ?? {})
    .map(([name, value]) => `${name}: ${value}`)
    .join("\n");
}

/** Reads `Name: value` lines. `path` is the field's, for a refusal. */
export function parseHeaders(text: string, path = ["headers"]): Headers {
  let headers: Headers = {};
  for (const line of text.split("\n").filter((it) => it.trim())) {
    const colon = line.indexOf(":");
    if (colon < 1) throw invalidField([...path, line], 'must be written as "Name: value"');

    const name = line.slice(0, colon).trim();
    if (findHeaderName(headers, name)) {
      throw invalidField([...path, name], "is there twice. Keep one line for each name");
    }
    headers = { ...headers, [name]: line.slice(colon + 1).trim() };
  }
  return headers;
}

/** The merge patch that replaces all the headers. */
export function replaceHeaders(before: Headers, after: Headers): Record<string, string | null> {
  return { ...Object.fromEntries(Object.keys(before).map((name) => [name, null])), ...after };
}
