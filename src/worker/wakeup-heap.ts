import TinyQueue from "tinyqueue";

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
