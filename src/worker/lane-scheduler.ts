import TinyQueue from "tinyqueue";

export const MAX_LANES_PER_CYCLE = 128;

// An unproven lane, one that is new or failing, may open several connections in its cycle, and a
// proven lane's next cycle has to wait for that. So each cycle takes only a few unproven lanes.

/** The limit while a proven lane has been active within `ACTIVE_FOR_MS`. */
const MAX_UNPROVEN_BESIDE_PROVEN = 4;
const ACTIVE_FOR_MS = 1000;

/** The limit otherwise. It is still low, since a quiet lane may get an event at any moment. */
const MAX_UNPROVEN_ALONE = 16;

/** Chooses the lanes that a worker claims from in its next dispatch cycle. */
export class LaneScheduler {
  readonly #proven = new WakeupHeap();
  readonly #unproven = new WakeupHeap();
  readonly #provenIds = new Set<number>();
  #lastProvenAt = -Infinity;

  setProven(laneId: number, isProven: boolean): void {
    if (isProven) this.#provenIds.add(laneId);
    else this.#provenIds.delete(laneId);
  }

  has(laneId: number): boolean {
    return this.#heapOf(laneId).has(laneId);
  }

  schedule(laneId: number, at: number): void {
    this.#heapOf(laneId).schedule(laneId, at);
  }

  nextAt(): number {
    return Math.min(this.#proven.nextAt(), this.#unproven.nextAt());
  }

  takeDue(now: number): number[] {
    const proven = this.#proven.takeDue(now, MAX_LANES_PER_CYCLE);
    if (proven.length > 0) this.#lastProvenAt = now;

    const isProvenActive = now - this.#lastProvenAt < ACTIVE_FOR_MS;
    const limit = isProvenActive ? MAX_UNPROVEN_BESIDE_PROVEN : MAX_UNPROVEN_ALONE;
    // Take as many unproven lanes as proven ones, so that new lanes progress on a busy worker.
    return [...proven, ...this.#unproven.takeDue(now, Math.max(limit, proven.length))];
  }

  #heapOf(laneId: number): WakeupHeap {
    return this.#provenIds.has(laneId) ? this.#proven : this.#unproven;
  }
}

interface Wakeup {
  laneId: number;
  at: number;
}

const byTime = (a: Wakeup, b: Wakeup) => a.at - b.at;

/** The time at which to claim from each lane. An early time is harmless: the claim finds nothing. */
export class WakeupHeap {
  readonly #wakeups = new Map<number, Wakeup>();
  /** Also holds wakeups that an earlier one has replaced. They are dropped on reaching the top. */
  #heap = new TinyQueue<Wakeup>([], byTime);

  has(laneId: number): boolean {
    return this.#wakeups.has(laneId);
  }

  /** Does nothing if the lane already has an earlier wakeup, or if `at` is Infinity. */
  schedule(laneId: number, at: number): void {
    if (at >= (this.#wakeups.get(laneId)?.at ?? Infinity)) return;

    const wakeup = { laneId, at };
    this.#wakeups.set(laneId, wakeup);
    this.#heap.push(wakeup);

    if (this.#heap.length > 2 * this.#wakeups.size + 1000) {
      this.#heap = new TinyQueue([...this.#wakeups.values()], byTime);
    }
  }

  nextAt(): number {
    return this.#peek()?.at ?? Infinity;
  }

  /** Removes and returns the lanes that are due, longest waiting first. */
  takeDue(now: number, limit: number): number[] {
    const due: number[] = [];
    while (due.length < limit) {
      const next = this.#peek();
      if (!next || next.at > now) break;

      this.#wakeups.delete(next.laneId);
      due.push(next.laneId);
    }
    return due;
  }

  #peek(): Wakeup | undefined {
    let top = this.#heap.peek();
    while (top && this.#wakeups.get(top.laneId) !== top) {
      this.#heap.pop();
      top = this.#heap.peek();
    }
    return top;
  }
}
