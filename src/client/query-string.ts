import { ApiError } from "./errors.ts";

/** What null means for a parameter. For any other it is refused: it must not widen a filter. */
const WHEN_NULL: Record<string, string | undefined> = {
  lastStatusCode: "none",
  orderingKey: undefined,
  cursor: undefined,
};

export function toQueryString(query: object = {}): string {
  const search = new URLSearchParams();
  for (const [name, given] of Object.entries(query)) {
    const value = given === null && name in WHEN_NULL ? WHEN_NULL[name] : given;
    if (value !== undefined) search.set(name, toText(name, value));
  }
  return String(search) && `?${search}`;
}

/** Refuses what would turn into other text: "null", "a,b" or "[object Object]". */
function toText(name: string, value: unknown): string {
  if (value instanceof Date) return value.toISOString();

  const isSeveral = Array.isArray(value) && value.length !== 1;
  if (value !== null && !isSeveral && String(value) !== String({})) return String(value);

  const message = `${name} must be one value, not null, a list or an object. Or leave it out.`;
  throw new ApiError(message, { code: "invalid_request" });
}
