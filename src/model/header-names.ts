/** Finds a header's name as `headers` spells it, ignoring case. */
export function findHeaderName(headers: Record<string, unknown>, name: string): string | undefined {
  return Object.keys(headers).find((other) => other.toLowerCase() === name.toLowerCase());
}
