import { Agenda } from "./agenda.ts";

export const MOST_LANES_PER_TURN = 128;

/** Each may open several connections, which a healthy lane's next turn would have to wait for. */
const MOST_UNPROVEN_WHILE_SHARING = 4;
/** A healthy lane that has been quiet may have its next event at any moment. */
const MOST_UNPROVEN_ALONE = 16;
const SHARING_MS = 1000;

/** Which lanes get the next turn. A crowd of new or failing ones goes a few at a time. */
export class Rota {
  readonly #proven = new Agenda();
  readonly #unproven = new Agenda();
  readonly #provenIds = new Set<number>();
  #lastProvenAt = -Infinity;

  classify(laneId: number, isProven: boolean): void {
    if (isProven) this.#provenIds.add(laneId);
    else this.#provenIds.delete(laneId);
  }

  has(laneId: number): boolean {
    return this.#agendaOf(laneId).has(laneId);
  }

  suggest(laneId: number, at: number): void {
    this.#agendaOf(laneId).suggest(laneId, at);
  }

  nextAt(): number {
    return Math.min(this.#proven.nextAt(), this.#unproven.nextAt());
  }

  takeDue(now: number): number[] {
    const proven = this.#proven.takeDue(now, MOST_LANES_PER_TURN);
    if (proven.length > 0) this.#lastProvenAt = now;

    const isSharing = now - this.#lastProvenAt < SHARING_MS;
    const few = isSharing ? MOST_UNPROVEN_WHILE_SHARING : MOST_UNPROVEN_ALONE;
    // A turn that is long already is not held to a few, or new lanes would wait behind a busy crowd.
    return [...proven, ...this.#unproven.takeDue(now, Math.max(few, proven.length))];
  }

  #agendaOf(laneId: number): Agenda {
    return this.#provenIds.has(laneId) ? this.#proven : this.#unproven;
  }
}
