import type { Logger } from "../model/logger.ts";
import type { SourceOutcomes } from "../operations/alerts/source-health.ts";
import type { Store } from "../operations/store.ts";
import { WriteBehind } from "../worker/write-behind.ts";

const INTERVAL_MS = 500;

/** Notes what became of each inbound request, and stores the notes at intervals. */
export class SourceOutcomeCounter {
  readonly #pending: WriteBehind<SourceOutcomes>;
  readonly #onRefusal: () => void;

  constructor(store: Store, logger: Logger, onRefusal: () => void) {
    const write = store.recordSourceOutcomes;
    this.#pending = new WriteBehind("Counting refusals", logger, INTERVAL_MS, write);
    this.#onRefusal = onRefusal;
  }

  accepted(sourceId: string, { isUnrouted }: { isUnrouted: boolean }): void {
    const outcomes = this.#of(sourceId);
    outcomes.hasAccepted = true;
    outcomes.refusedSinceAccepted = 0;
    outcomes.hasUnrouted ||= isUnrouted;
  }

  refused(sourceId: string, cause: string): void {
    const outcomes = this.#of(sourceId);
    outcomes.refused += 1;
    outcomes.refusedSinceAccepted += 1;
    outcomes.lastCause = cause;
    this.#onRefusal();
  }

  flush(): Promise<void> {
    return this.#pending.flush();
  }

  close(): Promise<void> {
    return this.#pending.close();
  }

  #of(sourceId: string): SourceOutcomes {
    return this.#pending.entry(sourceId, () => ({
      sourceId,
      refused: 0,
      lastCause: null,
      hasAccepted: false,
      refusedSinceAccepted: 0,
      hasUnrouted: false,
    }));
  }
}
