const UNITS = new Map([
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
  ["s", 1000],
  ["ms", 1],
]);

const PART = /(\d+(?:\.\d+)?) ?(ms|s|m|h|d) ?/g;
const WHOLE = new RegExp(`^(?:${PART.source})+$`);

/** Milliseconds in a text such as "250ms", "1.5s" or "1h30m"; NaN for anything else. */
export function parseDuration(text: string): number {
  if (!WHOLE.test(text.trim())) return Number.NaN;

  let total = 0;
  for (const [, amount, unit = ""] of text.matchAll(PART)) {
    total += Number(amount) * (UNITS.get(unit) ?? Number.NaN);
  }
  return Math.round(total);
}

/** Whether a text such as "5s 5m" is several durations. One is written from its largest unit down. */
export function isSeveralDurations(text: string): boolean {
  const sizes = [...text.matchAll(PART)].map(([, , unit = ""]) => UNITS.get(unit) ?? 0);
  return sizes.some((size, index) => size >= (sizes[index - 1] ?? Infinity));
}

/** A duration for people to read, rounded to its two largest units: "1.5s", "2m 5s", "1d". */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))}s`;

  const precision = ms >= 86_400_000 ? 3_600_000 : ms >= 3_600_000 ? 60_000 : 1000;
  let rest = Math.round(ms / precision) * precision;

  const parts: string[] = [];
  for (const [unit, size] of UNITS) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)}${unit}`);
    rest %= size;
  }
  return parts.join(" ");
}

export function formatRange(minMs: number, maxMs: number): string {
  const [min, max] = [minMs, maxMs].map((ms) => (ms === 0 ? "0s" : formatDuration(ms)));
  return min === max ? `${min}` : `${min} to ${max}`;
}

/** In milliseconds, and Infinity for "forever". */
export function parseRetention(text: string): number {
  return text === "forever" ? Infinity : parseDuration(text);
}
