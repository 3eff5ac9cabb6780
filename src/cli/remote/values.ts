import { InvalidArgumentError } from "commander";
import { parseDuration } from "../../model/duration.ts";

// Readers of a flag's text. The gateway checks the rest.

/** A duration counts back from now. */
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

/** For a flag that is repeated, or given a list with commas. */
export function toList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[,\s]+/).filter(Boolean)];
}

/** For a filter, where keeping only the last of two values would act on the wrong things. */
export function once<Value>(read: (text: string) => Value) {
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
    // Refused below, like JSON that is no object.
  }
  throw new InvalidArgumentError(`Give a JSON object in single quotes: '{"timeout":"30s"}'.`);
}
