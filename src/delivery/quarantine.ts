import type { Result } from "../store/queue/lease.ts";
import type { Rota } from "./rota.ts";

const QUARANTINE_MS = 2000;

/**
 * Keeps a lane whose turn fails on its own out of the others' turns for a while. Its results wait
 * with it, so nothing more is claimed from it until they are on record.
 */
export class Quarantine {
  readonly #rota: Rota;
  readonly #lanes = new Map<number, { results: Result[]; until: number }>();

  constructor(rota: Rota) {
    this.#rota = rota;
  }

  add(laneId: number, results: Result[], now: number): void {
    this.#lanes.set(laneId, { results, until: now + QUARANTINE_MS });
    this.#rota.suggest(laneId, now + QUARANTINE_MS);
  }

  /** The results and lanes of the next turn, less what must wait and plus what has waited. */
  screen(results: Result[], due: number[], now: number): { results: Result[]; laneIds: number[] } {
    const laneIds = new Set([...due, ...results.map(({ ticket }) => ticket.laneId)]);
    let passing = results;

    for (const [laneId, held] of this.#lanes) {
      if (held.until <= now) {
        this.#lanes.delete(laneId);
        laneIds.add(laneId);
        passing = [...held.results, ...passing];
      } else {
        this.#rota.suggest(laneId, held.until);
        laneIds.delete(laneId);
        held.results.push(...passing.filter(({ ticket }) => ticket.laneId === laneId));
        passing = passing.filter(({ ticket }) => ticket.laneId !== laneId);
      }
    }
    return { results: passing, laneIds: [...laneIds] };
  }
}
