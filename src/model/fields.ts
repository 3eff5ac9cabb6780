import { z } from "zod";
import { parseDuration } from "./duration.ts";
import { parseSize } from "./size.ts";

// Each message here completes a sentence that starts with the field's name.

const DURATION = 'must be a duration with a unit, such as "250ms", "30s", "5m", "24h" or "3d"';

export function duration(min = "1ms", max = "365d") {
  const inRange = (ms: number) => ms >= parseDuration(min) && ms <= parseDuration(max);
  return z
    .string({ error: DURATION })
    .max(40, { error: DURATION, abort: true })
    .refine((text) => !Number.isNaN(parseDuration(text)), { error: DURATION, abort: true })
    .refine((text) => inRange(parseDuration(text)), `must be from ${min} to ${max}`);
}

const SIZE = 'must be a size with a unit, such as "256KB", "25MB" or "1GB"';

export function size(min: string, max: string) {
  const inRange = (bytes: number) => bytes >= parseSize(min) && bytes <= parseSize(max);
  return z
    .string({ error: SIZE })
    .refine((text) => !Number.isNaN(parseSize(text)), { error: SIZE, abort: true })
    .refine((text) => inRange(parseSize(text)), `must be from ${min} to ${max}`);
}

/** One line of text, with no character that a database, a header or a terminal would alter. */
export function line(maxLength: number, { mayBeEmpty = false } = {}) {
  return (mayBeEmpty ? z.string() : z.string().min(1))
    .max(maxLength)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "must not contain control characters");
}

/** A whole number that may arrive as text, from a query string or a flag. */
export function integerOrText(min: number, max: number) {
  const digitsToNumber = (value: unknown) =>
    typeof value === "string" && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value;
  return z.preprocess<unknown, z.ZodInt, number | string>(
    digitsToNumber,
    z.int().min(min).max(max),
  );
}

export const booleanOrText = z.union([z.boolean(), z.stringbool()], {
  error: "must be true or false",
});

/** A time in a filter. In a query string, an offset's unescaped "+" arrives as a space. */
export const instant = z.preprocess<unknown, z.ZodType<string>, string>(
  (value) => (typeof value === "string" ? value.replace(/ (?=\d\d:\d\d$)/, "+") : value),
  z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: 'must be a time with a zone, such as "2030-01-31T09:00:00Z", or a UTC date',
  }),
);

export const timestamp = z.string().meta({ format: "date-time" });

export const tenant = line(200).describe("One of your customers. It exists from its first use.");

export const anyId = line(200);

export const eventType = z
  .string()
  .max(200)
  .regex(/^[\w.:/@+-]+$/, 'must be letters, digits and . _ - : / @ +, such as "invoice.paid"');

/** A content type or encoding, which is sent to the receiver as a header. */
export const contentHeader = z
  .string()
  .max(255)
  .regex(/^[\x20-\x7e]+$/, "must be printable ASCII on one line");

export const channel = z
  .string()
  .trim()
  .max(128)
  .regex(/^[\w.:/@+-]+$/, 'must be letters, digits and . _ - : / @ +, such as "project-17"');

/** Sorted and without repeats, so that the same channels are always the same list. */
export const channels = z
  .array(channel)
  .max(10)
  .overwrite((names) => [...new Set(names)].sort());

export const ownId = z
  .string()
  .regex(/^[A-Za-z0-9_-]{1,64}$/, "must be 1 to 64 letters, digits, _ or -");

/** A field that is accepted and ignored, so that a response can be edited and sent back. */
export const readOnly = z.unknown().meta({ readOnly: true });

/** The `id` in a body. Only `POST` reads it, and so only `POST` checks it. */
export const wantedId = z.unknown().meta({
  type: "string",
  description: "For POST: an id of your own. If it is in use, one is generated instead.",
});

export const dryRun = z.boolean().default(false).describe("Only count, and change nothing.");

/** Any number of lines, with no character that a database would refuse or alter. */
export function text(maxLength: number) {
  return z
    .string()
    .max(maxLength)
    .refine((value) => !/[\0\p{Cs}]/u.test(value), "must be well-formed text with no NUL");
}

export const retention = z.union([z.literal("forever"), duration("0ms", "36500d")], {
  error: 'must be a duration with a unit, such as "12h" or "30d", or "forever"',
});

const MAX_JSON_DEPTH = 50;

/** A JSON object of the caller's own. Its depth is bounded, because serialising it recurses. */
export function jsonObject(maxSize: string) {
  return z
    .record(z.string(), z.unknown())
    .refine((value) => !isDeeperThan(value, MAX_JSON_DEPTH), {
      error: `must be nested at most ${MAX_JSON_DEPTH} deep`,
      abort: true,
    })
    .refine(
      (value) => new TextEncoder().encode(JSON.stringify(value)).length <= parseSize(maxSize),
      `must be at most ${maxSize} as JSON`,
    );
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1));
}
