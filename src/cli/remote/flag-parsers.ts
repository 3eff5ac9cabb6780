import { InvalidArgumentError } from "commander";
import { parseDuration } from "../../model/duration.ts";

// Parsers for flag values. They check the syntax, and the gateway validates the rest.

/** Accepts a date, a time, or a duration, which means that long ago. */
export function toTime(text: string): string {
  if (/^\d{4}-\d\d-\d\d(T.+(Z|[+-]\d\d:\d\d))?$/.test(text)) return text;

  const agoMs = parseDuration(text);
  if (Number.isNaN(agoMs)) {
    throw new InvalidArgumentError(
      "Give a duration such as 2h or 7d, a UTC date, or a time such as 2030-01-31T09:00:00Z.",
    );
  }
  return new Date(Math.max(0, Date.now() - agoMs)).toISOString();
}

export function toCount(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1, in digits only.");
}

export function toRate(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a number above 0, such as 100 or 0.5.");
}

export function toStatusCode(text: string): number | "none" {
  if (text === "none") return text;
  if (/^[1-9]\d\d$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a status such as 503, or "none" for no answer.');
}

/** Collects the values of a flag that is repeated or given a comma-separated list. */
export function toList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[,\s]+/).filter(Boolean)];
}

/** Rejects a repeated flag. A filter that kept only the last value would match the wrong items. */
export function singleValue<Value>(read: (text: string) => Value) {
  return (text: string, earlier: Value | undefined): Value => {
    if (earlier === undefined) return read(text);
    throw new InvalidArgumentError("It takes one value. Run the command once for each.");
  };
}

export function toObject(text: string): object {
  try {
    const value: unknown = JSON.parse(text);
    if (value instanceof Object && !Array.isArray(value)) return value;
  } catch {
    // Invalid JSON gets the same error, below, as JSON that is not an object.
  }
  throw new InvalidArgumentError(`Give a JSON object in single quotes: '{"timeout":"30s"}'.`);
}
