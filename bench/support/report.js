export function formatCount(count) {
  return Math.round(count).toLocaleString("en");
}

export function formatShare(share) {
  return `${(100 * share).toFixed(1)}%`;
}

export function markdownTable(titles, rows) {
  const lines = [titles, titles.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
