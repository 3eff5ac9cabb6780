import { ReknockError } from "../model/errors.ts";
import { withDatabaseTimeout } from "../model/timeout.ts";
import type { Store } from "../operations/store.ts";
import type { Worker } from "../worker/worker.ts";

const PROBE_TIMEOUT_MS = 3000;

/** `/readyz` needs no key, so its callers must not be able to cause a write each. */
const PROBE_REUSE_MS = 1000;

/** A small write can still fit on a disk that has no room for events. */
const PROBE_BYTES_AFTER_FAILURE = 256 * 1024;

/** Answers the liveness and readiness checks. */
export class Health {
  readonly #store: Store;
  readonly #worker: Worker | null;
  readonly #acceptsEvents: boolean;
  #probing: Promise<void> | null = null;
  #passedAt = -Infinity;
  #hasWriteFailed = false;

  constructor(store: Store, worker: Worker | null, acceptsEvents: boolean) {
    this.#store = store;
    this.#worker = worker;
    this.#acceptsEvents = acceptsEvents;
    store.onWriteOutage(() => {
      this.#hasWriteFailed = true;
    });
  }

  /** Throws if only a restart can make this process work again. */
  assertAlive(): void {
    const failure = this.#store.failure();
    if (failure) throw new ReknockError("store_unavailable", failure);
  }

  /** Throws unless the database takes writes and, if this process sends, every lane is worked. */
  async assertReady(): Promise<void> {
    this.assertAlive();

    if (this.#hasWriteFailed || performance.now() - this.#passedAt >= PROBE_REUSE_MS) {
      this.#probing ??= this.#probe().finally(() => {
        this.#probing = null;
      });
    }
    if (this.#probing) await withDatabaseTimeout(this.#probing, PROBE_TIMEOUT_MS);

    const problem = this.#worker?.problem();
    if (problem) throw new ReknockError("store_unavailable", problem);
  }

  async #probe(): Promise<void> {
    const bytes = this.#hasWriteFailed ? PROBE_BYTES_AFTER_FAILURE : 0;
    this.#hasWriteFailed = false;
    this.#passedAt = -Infinity;
    await this.#store.probeWrite({ bytes, needsRoom: this.#acceptsEvents });
    this.#passedAt = performance.now();
  }
}
