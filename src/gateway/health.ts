import { ReknockError } from "../model/errors.ts";
import { withDatabaseTimeout } from "../model/timeout.ts";
import type { Store } from "../operations/store.ts";
import type { StuckLane } from "../worker/quarantine.ts";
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

  /** Throws unless the database takes writes and, if this process sends, it can deliver. */
  async assertReady(): Promise<void> {
    this.assertAlive();

    if (this.#hasWriteFailed || performance.now() - this.#passedAt >= PROBE_REUSE_MS) {
      this.#probing ??= this.#probe().finally(() => {
        this.#probing = null;
      });
    }
    if (this.#probing) await withDatabaseTimeout(this.#probing, PROBE_TIMEOUT_MS);

    const problem = this.#worker?.problem() ?? (await this.#problemOfStuckLanes());
    if (problem) throw new ReknockError("store_unavailable", problem);
  }

  stuckLanes(): StuckLane[] {
    return this.#worker?.stuckLanes() ?? [];
  }

  /**
   * A stuck lane is stuck for every process. If that made them all unready, a load balancer would
   * stop the events of all other destinations too. So a process that accepts events stays ready
   * while most destinations are not stuck.
   */
  async #problemOfStuckLanes(): Promise<string | null> {
    const stuck = this.stuckLanes();
    const problem = stuck[0]?.problem ?? null;
    if (!problem || !this.#acceptsEvents) return problem;

    const areMostWell = this.#store.hasMoreDestinationsThan(2 * stuck.length);
    return (await withDatabaseTimeout(areMostWell, PROBE_TIMEOUT_MS)) ? null : problem;
  }

  async #probe(): Promise<void> {
    const bytes = this.#hasWriteFailed ? PROBE_BYTES_AFTER_FAILURE : 0;
    this.#hasWriteFailed = false;
    this.#passedAt = -Infinity;
    await this.#store.probeWrite({ bytes, needsRoom: this.#acceptsEvents });
    this.#passedAt = performance.now();
  }
}
