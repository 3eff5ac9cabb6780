export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

/** "1 dead letter", "1,200 dead letters". */
export function pluralize(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}

export function splitList(text: string): string[] {
  return text.split(/[,\s]+/).filter(Boolean);
}
