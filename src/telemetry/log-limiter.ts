import { type Logger, type LogLevel, loggerFrom } from "../model/logger.ts";

const WINDOW_MS = 60_000;
const LINES_PER_WINDOW = 20;
const MAX_NAMED_DESTINATIONS = 10;

/** `count` is for a line that stands for several deliveries. */
type Fields = object & { destinationId?: string | undefined; count?: number };

interface Window {
  level: LogLevel;
  lines: number;
  omitted: number;
  omittedByDestination: Map<string, number>;
  timer: NodeJS.Timeout;
}

/**
 * Keeps lines that can repeat for every delivery from flooding the log. The first lines of each kind
 * in a minute are logged at their level. The rest are logged at `debug`, and summed up in one line.
 */
export class LogLimiter {
  readonly #logger: Logger;
  readonly #windows = new Map<string, Window>();

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  /** `kind` is a fixed text, which begins the summary. */
  log(kind: string, level: LogLevel, fields: Fields, message: string): void {
    const window = this.#windows.get(kind) ?? this.#open(kind, level);
    window.lines += 1;
    if (window.lines <= LINES_PER_WINDOW) {
      this.#logger[level](fields, message);
      return;
    }

    const { destinationId, count = 1 } = fields;
    const counts = window.omittedByDestination;
    window.omitted += count;
    if (destinationId) counts.set(destinationId, (counts.get(destinationId) ?? 0) + count);
    this.#logger.debug(fields, message);
  }

  /** A logger that limits warnings and errors, and takes each message for a kind. */
  asLogger(): Logger {
    return loggerFrom((level, fields, message) => {
      if (level === "warn" || level === "error") this.log(message, level, fields, message);
      else this.#logger[level](fields, message);
    });
  }

  /** Logs the summaries that are still owed. */
  flush(): void {
    for (const [kind, window] of this.#windows) this.#close(kind, window);
  }

  #open(kind: string, level: LogLevel): Window {
    const timer = setTimeout(() => this.#close(kind, window), WINDOW_MS).unref();
    const window: Window = { level, lines: 0, omitted: 0, omittedByDestination: new Map(), timer };
    this.#windows.set(kind, window);
    return window;
  }

  #close(kind: string, { level, omitted, omittedByDestination, timer }: Window): void {
    clearTimeout(timer);
    this.#windows.delete(kind);
    if (omitted === 0) return;

    const ranked = [...omittedByDestination].sort(([, a], [, b]) => b - a);
    const most = Object.fromEntries(ranked.slice(0, MAX_NAMED_DESTINATIONS));
    this.#logger[level](
      { count: omitted, ...(ranked.length > 0 && { destinations: ranked.length, most }) },
      `${kind}: ${omitted} more in the last minute, which are listed only at the debug level`,
    );
  }
}
