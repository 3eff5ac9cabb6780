import { formField } from "./form.ts";
import { firstCharacter, scanJson } from "./json/scanner.ts";
import { boundaryOf, multipartFields } from "./multipart.ts";
import { MEGABYTE } from "./size.ts";
import type { Steps } from "./steps.ts";

const MAX_VALUE_BYTES = MEGABYTE;
const MAX_KEY_BYTES = 1024;

const decoder = new TextDecoder();

/**
 * Reads fields of a body of any size, as text. A path is the name of a form's field, or a dotted
 * path into JSON, which may be in a form's `payload`. A number keeps its digits. A value that is
 * neither text nor a number, or is over 1 MB, is left out.
 */
export function* readBodyFields(
  body: Uint8Array,
  contentType: string,
  paths: string[],
): Steps<Record<string, string>> {
  if (paths.length === 0) return {};

  const form = yield* formFields(body, contentType, [...paths, "payload"]);
  const payload = form.get("payload");
  // curl labels any body as a form, so one with no `payload` is also tried as JSON.
  const fields = yield* jsonFields(payload?.length ? payload : body, paths);
  for (const [name, value] of form) {
    if (paths.includes(name) && !fields.has(name) && value.length <= MAX_VALUE_BYTES) {
      fields.set(name, decoder.decode(value));
    }
  }
  // With no prototype, so that a path such as "constructor" is missing like any other.
  return Object.setPrototypeOf(Object.fromEntries(fields), null);
}

function* formFields(
  body: Uint8Array,
  contentType: string,
  names: string[],
): Steps<Map<string, Uint8Array>> {
  const boundary = boundaryOf(contentType);
  if (boundary) return yield* multipartFields(body, boundary, names);

  const fields = new Map<string, Uint8Array>();
  for (const name of /^application\/x-www-form-urlencoded/i.test(contentType) ? names : []) {
    const value = yield* formField(body, name);
    if (value) fields.set(name, value);
  }
  return fields;
}

/** Empty if the JSON is invalid. An array's items are named by their index. */
function* jsonFields(json: Uint8Array, paths: string[]): Steps<Map<string, string>> {
  const wanted = new Set(paths.map((path) => path.split(".")[0]));
  const members = new Map<string, Uint8Array>();
  let index = 0;
  const problem = yield* scanJson(json, (value, key) => {
    const name = key ? keyOf(key) : String(index++);
    if (name !== undefined && wanted.has(name)) members.set(name, value);
  });

  const fields = new Map<string, string>();
  for (const [name, value] of problem === null ? members : []) {
    const text = paths.includes(name) ? textOf(value) : undefined;
    if (text !== undefined) fields.set(name, text);

    const prefix = `${name}.`;
    const inner = paths.filter((path) => path.startsWith(prefix));
    if (inner.length === 0) continue;
    const rests = inner.map((path) => path.slice(prefix.length));
    for (const [rest, found] of yield* jsonFields(value, rests)) fields.set(prefix + rest, found);
  }
  return fields;
}

function keyOf(json: Uint8Array): string | undefined {
  return json.length <= MAX_KEY_BYTES ? textOf(json) : undefined;
}

function textOf(json: Uint8Array): string | undefined {
  const first = firstCharacter(json);
  if (json.length > MAX_VALUE_BYTES || !/["\d-]/.test(first)) return undefined;

  const text = decoder.decode(json);
  return first === '"' ? JSON.parse(text) : text.trim();
}
