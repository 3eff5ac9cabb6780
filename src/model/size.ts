const UNITS = ["B", "KB", "MB", "GB", "TB"];

export const MEGABYTE = 1024 * 1024;

/** Bytes in a text such as "500MB", where 1 KB is 1,024 bytes; NaN for anything else. */
export function parseSize(text: string): number {
  const [, amount, prefix] = /^(\d+(?:\.\d+)?) ?(?:([KMGT])i?)?B$/i.exec(text.trim()) ?? [];
  const power = UNITS.indexOf(`${prefix?.toUpperCase() ?? ""}B`);
  return Math.round(Number(amount) * 1024 ** power);
}

export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))}${UNITS[power]}`;
}
