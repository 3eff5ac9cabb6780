import { parseHttpDate } from "./http-date.ts";
import { MAX_WAIT_MS } from "./rules.ts";

const SECONDS = /^\d+(\.\d+)?$/;
const ZONED_ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** Splits values that a proxy has joined, but not at the comma after a date's weekday. */
const VALUE_SEPARATOR = /(?<!(?:mon|tue|wed|thu|fri|sat|sun|day)),/i;

/** As a delay this would be over 31 years, so a number this large is read as a Unix time. */
const SMALLEST_UNIX_TIME = 1_000_000_000;

/**
 * The longest wait, in milliseconds, that a response's `Retry-After` headers ask for.
 * Null when each is zero, past or unreadable.
 */
export function parseRetryAfter(headers: readonly string[], now: number): number | null {
  const waits = headers
    .flatMap((header) => header.split(VALUE_SEPARATOR))
    .map((value) => readWait(value.trim(), now))
    .filter((wait) => wait > 0);

  return waits.length > 0 ? Math.min(Math.max(...waits), Number.MAX_SAFE_INTEGER) : null;
}

function readWait(value: string, now: number): number {
  if (SECONDS.test(value)) return readSeconds(Math.ceil(Number(value)), now);
  if (ZONED_ISO_TIME.test(value)) return Date.parse(value) - now;
  return (parseHttpDate(value, now) ?? now) - now;
}

function readSeconds(seconds: number, now: number): number {
  const isUnixTime = seconds >= SMALLEST_UNIX_TIME && seconds * 1000 <= now + MAX_WAIT_MS;
  return isUnixTime ? seconds * 1000 - now : seconds * 1000;
}
