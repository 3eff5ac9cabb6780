const MOST_LOOSE_PIECES = 1024;

/**
 * A body as it arrives. Each buffer costs some 400 bytes besides its contents, so a body that is
 * sent a byte at a time would take hundreds of times its size if its pieces were kept apart.
 */
export class GatheredBytes {
  readonly #joined: Buffer[] = [];
  readonly #loose: Buffer[] = [];
  size = 0;

  add(piece: Buffer): void {
    this.size += piece.length;
    this.#loose.push(piece);
    if (this.#loose.length === MOST_LOOSE_PIECES) {
      this.#joined.push(Buffer.concat(this.#loose.splice(0)));
    }
  }

  /** Hands over all of it, and keeps nothing. */
  take(): Buffer {
    return Buffer.concat([...this.#joined.splice(0), ...this.#loose.splice(0)]);
  }

  discard(): void {
    this.#joined.length = 0;
    this.#loose.length = 0;
  }
}
