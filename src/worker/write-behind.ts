import type { Logger } from "../model/logger.ts";
import { BackgroundLoop } from "./background-loop.ts";

/**
 * Collects counts in memory and stores them at intervals, so that the counted work needs no extra
 * write. A crash loses the counts of one interval.
 */
export class WriteBehind<Entry> {
  readonly #write: (entries: Entry[]) => Promise<void>;
  readonly #loop: BackgroundLoop;
  #entries = new Map<string, Entry>();
  #writing: Promise<void> = Promise.resolve();
  #isIdle = true;

  constructor(
    activity: string,
    logger: Logger,
    intervalMs: number,
    write: (entries: Entry[]) => Promise<void>,
  ) {
    this.#write = write;
    this.#loop = new BackgroundLoop(activity, logger, async () => {
      this.#isIdle = this.#entries.size === 0;
      if (this.#isIdle) return Infinity;
      await this.flush();
      return intervalMs;
    });
  }

  /** The entry under `key`, for the caller to add to. */
  entry(key: string, create: () => Entry): Entry {
    const entry = this.#entries.get(key) ?? create();
    this.#entries.set(key, entry);
    if (this.#isIdle) this.#loop.wake();
    return entry;
  }

  /** Resolves once everything that has been gathered is stored. */
  flush(): Promise<void> {
    const writeAll = async () => {
      const entries = [...this.#entries.values()];
      this.#entries = new Map();
      if (entries.length > 0) await this.#write(entries);
    };
    this.#writing = this.#writing.then(writeAll, writeAll);
    return this.#writing;
  }

  async close(): Promise<void> {
    await this.#loop.stop();
    await this.flush().catch(() => {});
  }
}
