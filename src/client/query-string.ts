import { ApiError } from "./errors.ts";

/** Leaves out what is null or undefined. For `lastStatusCode`, null means that no answer came. */
export function toQueryString(query: object = {}): string {
  const search = new URLSearchParams();
  for (const [name, given] of Object.entries(query)) {
    const value = given === null && name === "lastStatusCode" ? "none" : given;
    if (value !== undefined && value !== null) search.set(name, toText(name, value));
  }
  return String(search) && `?${search}`;
}

/** Refuses what would turn into other text: "a,b" or "[object Object]". */
function toText(name: string, value: unknown): string {
  // An invalid date has no JSON form. The gateway then says what is wrong with it.
  if (value instanceof Date) return value.toJSON() ?? String(value);

  const isSeveral = Array.isArray(value) && value.length !== 1;
  if (!isSeveral && String(value) !== String({})) return String(value);

  throw notOneValue(name);
}

export function notOneValue(name: string): ApiError {
  const message = `${name} must be one value, such as a text or a number. Or leave it out.`;
  return new ApiError(message, { code: "invalid_request" });
}
