import { isInteger, isSafeNumber, LosslessNumber } from "lossless-json";
import { scanJson } from "../model/json/scanner.ts";
import type { Steps } from "../model/steps.ts";
import { ExpressionError } from "./errors.ts";

const TOKENS_PER_STEP = 2000;
const MAX_DEPTH = 64;

/** Converting a longer number is slow, so it stays text. */
const MAX_NUMBER_LENGTH = 100;

/** In valid JSON: a text, a bracket, or a number or keyword. Commas and colons add nothing. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[\w.+-]+/g;

const KEYWORDS: Record<string, boolean | null> = { true: true, false: false, null: null };

type Collection = unknown[] | Map<unknown, unknown>;

const decoder = new TextDecoder();

/**
 * Parses a payload into CEL's values, or to null if it is not JSON. An integer is a `bigint`, and a
 * number that a double would change is a `LosslessNumber`. An object is a `Map`, because the CEL
 * library cannot read a plain object that has the key "constructor".
 *
 * The `parse` of lossless-json cannot pause, and would hold the event loop for a whole payload.
 */
export function* parseExactJson(json: Uint8Array): Steps<unknown> {
  if ((yield* scanJson(json)) !== null) return null;

  const root: unknown[] = [];
  const outer: Collection[] = [];
  let inner: Collection = root;
  let key: unknown;
  let tokens = 0;

  for (const [token] of decoder.decode(json).matchAll(TOKEN)) {
    tokens += 1;
    if (tokens % TOKENS_PER_STEP === 0) yield;
    if (token === "]" || token === "}") {
      inner = outer.pop() ?? root;
      continue;
    }

    const opened = token === "[" ? [] : token === "{" ? new Map() : null;
    const value = opened ?? parseScalar(token);
    if (Array.isArray(inner)) {
      inner.push(value);
    } else if (key === undefined) {
      key = value;
    } else {
      inner.set(key, value);
      key = undefined;
    }

    if (!opened) continue;
    if (outer.push(inner) > MAX_DEPTH) {
      throw new ExpressionError(`The payload is nested over ${MAX_DEPTH} deep`);
    }
    inner = opened;
  }
  return root[0];
}

function parseScalar(token: string): unknown {
  if (token.startsWith('"')) return token.includes("\\") ? JSON.parse(token) : token.slice(1, -1);
  if (Object.hasOwn(KEYWORDS, token)) return KEYWORDS[token];
  if (token.length > MAX_NUMBER_LENGTH) return new LosslessNumber(token);
  if (isInteger(token)) return BigInt(token);
  return isSafeNumber(token) ? Number(token) : new LosslessNumber(token);
}
