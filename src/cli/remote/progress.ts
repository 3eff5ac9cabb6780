import { printNote } from "./output.ts";

const BAR_WIDTH = 24;
const LOG_EVERY_MS = 5000;

/** A progress line that is redrawn on a terminal. Elsewhere, prints a line every few seconds. */
export class Progress {
  #loggedAt = performance.now();

  /** `share` is from 0 to 1, or null if the total is unknown. */
  show(share: number | null, text: string): void {
    const { stderr } = process;
    if (stderr.isTTY) {
      const line = share === null ? text : `${bar(share)} ${text}`;
      // A line that wraps cannot be redrawn.
      stderr.write(`\r${line.slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
    } else if (performance.now() - this.#loggedAt >= LOG_EVERY_MS) {
      this.#loggedAt = performance.now();
      printNote(text);
    }
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  }
}

function bar(share: number): string {
  const bounded = Math.min(share, 1);
  const filled = "#".repeat(Math.floor(bounded * BAR_WIDTH));
  return `[${filled.padEnd(BAR_WIDTH, "-")}] ${Math.floor(bounded * 100)}%`;
}
