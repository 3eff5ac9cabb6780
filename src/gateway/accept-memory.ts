import { ReknockError } from "../model/errors.ts";
import { MEGABYTE } from "../model/size.ts";

const MAX_BYTES = 256 * MEGABYTE;

/** A tenant may hold this many times what is still free, so one that is alone gets seven eighths. */
const MAX_HELD_PER_FREE_BYTE = 7;

/** Shares out the memory of the events that have been submitted and are not yet stored. */
export class AcceptMemory {
  readonly #held = new Map<string, number>();
  #free = MAX_BYTES;

  /** Throws `overloaded` if the tenant already holds its share. */
  reserve(tenant: string, bytes: number): void {
    if (this.#heldBy(tenant) >= this.#free * MAX_HELD_PER_FREE_BYTE) {
      const message = "Events are arriving faster than they can be stored. Retry in a moment.";
      throw new ReknockError("overloaded", message);
    }
    this.#add(tenant, bytes);
  }

  release(tenant: string, bytes: number): void {
    this.#add(tenant, -bytes);
  }

  #add(tenant: string, bytes: number): void {
    const held = this.#heldBy(tenant) + bytes;
    if (held > 0) this.#held.set(tenant, held);
    else this.#held.delete(tenant);
    this.#free -= bytes;
  }

  #heldBy(tenant: string): number {
    return this.#held.get(tenant) ?? 0;
  }
}
