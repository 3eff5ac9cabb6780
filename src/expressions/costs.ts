import { LosslessNumber } from "lossless-json";

// What each function and operator costs, in units of one evaluated node. Each cost is that of the
// worst input of its size, and is charged before the work is done.

/** `limit` is what is left of the budget. Counting may stop beyond it. */
export type Cost = (operands: unknown[], limit: number) => number;

const CHARACTERS_PER_UNIT = 64;
const ITEMS_PER_UNIT = 16;

const free: Cost = () => 0;
const linear: Cost = (operands) => operands.reduce<number>((sum, one) => sum + sizeOf(one), 0);
const slowLinear: Cost = (operands, limit) => 8 * linear(operands, limit);
const search: Cost = ([text, wanted]) => sizeOf(text) * (1 + lengthOf(wanted) / 8);

/** A comparison ends within the smaller value, so one with a scalar is cheap. */
const equality: Cost = ([left, right], limit) =>
  isCollection(right) || typeof right === "string" ? deepSizeOf(left, limit) : 0;

/** With a time zone, it formats and parses a date. */
const timePart: Cost = (operands) => (operands.length > 1 ? 600 : 0);

/** Those that are missing here cannot be used, because nothing would bound their work. */
export const FUNCTION_COSTS: Record<string, Cost> = {
  ...each(["dyn", "type", "at", "of", "none", "hasValue", "value"], free),
  ...each(["bool", "int", "uint", "double", "string", "bytes", "hex", "base64"], linear),
  ...each(["startsWith", "endsWith", "trim", "substring"], linear),
  ...each(["lowerAscii", "upperAscii"], slowLinear),
  ...each(["contains", "indexOf", "lastIndexOf"], search),
  ...each(["getFullYear", "getMonth", "getDate", "getHours", "getMinutes", "getSeconds"], timePart),
  ...each(["getDayOfYear", "getDayOfMonth", "getDayOfWeek", "getMilliseconds"], timePart),
  size: ([value]) => (typeof value === "string" ? 4 * sizeOf(value) : 0),
  split: (operands, limit) => search(operands, limit) + slowLinear(operands, limit),
  join: ([list, separator], limit) => deepSizeOf(list, limit) + lengthOf(list) * sizeOf(separator),
  timestamp: () => 5,
  // The library reads a duration with a pattern that backtracks.
  duration: ([text]) => 10 + lengthOf(text) ** 3 / 100,
};

export const OPERATOR_COSTS: Record<string, Cost> = {
  ...each(["+", "-", "*", "/", "<", "<=", ">", ">="], linear),
  ...each(["==", "!="], equality),
  in: ([wanted, within], limit) =>
    within instanceof Map ? sizeOf(wanted) : deepSizeOf(within, limit),
  "[]": ([, key]) => sizeOf(key),
  "[?]": ([, key]) => sizeOf(key),
};

/** Each copies the keys of a map before it starts. Its turns are charged as nodes. */
export const LOOP_COSTS: Record<string, Cost> = each(
  ["all", "exists", "exists_one", "map", "filter"],
  ([range]) => (range instanceof Map ? 2 * sizeOf(range) : 0),
);

/** These only evaluate other nodes. */
export const OTHER_MACROS = ["has", "bind", "or", "orValue"];

export function sizeOf(value: unknown): number {
  return lengthOf(value) / (isCollection(value) ? ITEMS_PER_UNIT : CHARACTERS_PER_UNIT);
}

function each(names: string[], cost: Cost): Record<string, Cost> {
  return Object.fromEntries(names.map((name) => [name, cost]));
}

function isCollection(value: unknown): value is unknown[] | Map<unknown, unknown> {
  return Array.isArray(value) || value instanceof Map;
}

function lengthOf(value: unknown): number {
  if (value instanceof Map) return value.size;
  if (value instanceof LosslessNumber) return value.value.length;
  const hasLength =
    typeof value === "string" || Array.isArray(value) || value instanceof Uint8Array;
  return hasLength ? value.length : 0;
}

function deepSizeOf(value: unknown, limit: number): number {
  if (!isCollection(value)) return sizeOf(value);

  let size = 0;
  for (const member of value.values()) {
    size += 1 + deepSizeOf(member, limit - size - 1);
    if (size > limit) break;
  }
  return size;
}
