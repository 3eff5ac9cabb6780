import TinyQueue from "tinyqueue";

interface Entry {
  laneId: number;
  at: number;
}

const byTime = (a: Entry, b: Entry) => a.at - b.at;

/** When each lane is next worth a look. Only a hint: the store has the truth. */
export class Agenda {
  readonly #entries = new Map<number, Entry>();
  /** Also holds entries that have been superseded, until they surface. */
  #heap = new TinyQueue<Entry>([], byTime);

  has(laneId: number): boolean {
    return this.#entries.has(laneId);
  }

  /** A look only ever moves earlier. */
  suggest(laneId: number, at: number): void {
    if (at >= (this.#entries.get(laneId)?.at ?? Infinity)) return;

    const entry = { laneId, at };
    this.#entries.set(laneId, entry);
    this.#heap.push(entry);
    if (this.#heap.length > 2 * this.#entries.size + 1000) {
      this.#heap = new TinyQueue([...this.#entries.values()], byTime);
    }
  }

  nextAt(): number {
    return this.#peek()?.at ?? Infinity;
  }

  /** Removes and returns the lanes that are due, longest waiting first. */
  takeDue(now: number, most: number): number[] {
    const due: number[] = [];
    for (
      let next = this.#peek();
      next && next.at <= now && due.length < most;
      next = this.#peek()
    ) {
      this.#entries.delete(next.laneId);
      due.push(next.laneId);
    }
    return due;
  }

  #peek(): Entry | undefined {
    let top = this.#heap.peek();
    while (top && this.#entries.get(top.laneId) !== top) {
      this.#heap.pop();
      top = this.#heap.peek();
    }
    return top;
  }
}
