import { MEGABYTE } from "../size.ts";
import type { Steps } from "../steps.ts";
import { firstCharacter, scanJson } from "./scanner.ts";
import { unescapeInPlace } from "./unescape.ts";

/** The parts of a JSON value that its reader needs. */
export interface Outline {
  fields?: Record<string, Outline>;
  /** Items beyond `max` are holes, so the array still has its true length. */
  items?: { each: Outline; max: number };
  /** Gives a text of over 1 MB as its UTF-8 bytes, which overwrite its JSON in the input. */
  mayBeBytes?: boolean;
  /** Gives a field's JSON as the bytes that it has in the input. */
  isRaw?: boolean;
  /** Builds all of a value of up to 64 KB. */
  isWhole?: boolean;
}

/** JSON up to this size is built whole, which is quicker than choosing from it. */
const MAX_WHOLE_BYTES = 512;
const MAX_TEXT_BYTES = MEGABYTE;
const MAX_KEY_BYTES = 1024;
const BYTES_PER_STEP = 64 * 1024;

const decoder = new TextDecoder();

/**
 * Like `JSON.parse`, with time and memory bounded by the outline instead of by the input. Of the
 * fields that the outline does not name, only the first is sure to be there, for a strict schema to
 * refuse. Any other value that is outside the outline, or too long, may be replaced by an empty
 * object or array. Throws a `SyntaxError` for invalid JSON.
 */
export function* parseOutline(json: Uint8Array, outline: Outline): Steps<unknown> {
  if (outline.isRaw) return json;
  const maxWholeBytes = outline.isWhole ? BYTES_PER_STEP : MAX_WHOLE_BYTES;
  if (json.length <= maxWholeBytes && !hasRawField(outline)) return parseWhole(json);

  const first = firstCharacter(json);
  if (first === "{") return yield* parseObject(json, outline.fields ?? {});
  if (first === "[") return yield* parseArray(json, outline.items);
  if (json.length <= MAX_TEXT_BYTES) return parseWhole(json);

  assertValid(yield* scanJson(json));
  return first === '"' && outline.mayBeBytes ? yield* unescapeInPlace(json) : {};
}

function hasRawField({ fields }: Outline): boolean {
  return fields !== undefined && Object.values(fields).some(({ isRaw }) => isRaw);
}

function* parseObject(json: Uint8Array, fields: Record<string, Outline>): Steps<unknown> {
  const known = new Map<string, Uint8Array>();
  let firstUnknown: string | undefined;

  const problem = yield* scanJson(json, (value, key) => {
    const name = key ? nameOf(key) : "";
    if (Object.hasOwn(fields, name)) known.set(name, value);
    else firstUnknown ??= name;
  });
  assertValid(problem);

  const entries: [string, unknown][] = firstUnknown === undefined ? [] : [[firstUnknown, {}]];
  for (const [name, value] of known) {
    entries.push([name, yield* parseOutline(value, fields[name] ?? {})]);
  }
  return Object.fromEntries(entries);
}

function* parseArray(json: Uint8Array, items: Outline["items"]): Steps<unknown[]> {
  if (!items) {
    assertValid(yield* scanJson(json));
    return [];
  }

  const kept: Uint8Array[] = [];
  let count = 0;
  const problem = yield* scanJson(json, (value) => {
    count += 1;
    if (count <= items.max) kept.push(value);
  });
  assertValid(problem);

  const array: unknown[] = [];
  let bytesInStep = 0;
  for (const value of kept) {
    array.push(yield* parseOutline(value, items.each));
    bytesInStep += Math.max(value.length, MAX_WHOLE_BYTES);
    if (bytesInStep < BYTES_PER_STEP) continue;
    bytesInStep = 0;
    yield;
  }
  // Setting the last item, unlike setting `length`, allocates nothing for the holes before it.
  if (count > array.length) array[count - 1] = {};
  return array;
}

/** A key too long to be any field's name is given as its start. */
function nameOf(key: Uint8Array): string {
  if (key.length <= MAX_KEY_BYTES) return String(parseWhole(key));
  return decoder.decode(key.subarray(1, MAX_KEY_BYTES));
}

function parseWhole(json: Uint8Array): unknown {
  return JSON.parse(decoder.decode(json));
}

function assertValid(problem: string | null): void {
  if (problem !== null) throw new SyntaxError(problem);
}
