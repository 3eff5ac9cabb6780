/** Owns what a benchmark starts, so that a failure, a deadline or Ctrl-C leaves nothing running. */
export class Scope {
  #cleanUps = [];
  #ending = new AbortController();
  #closing;

  /** Aborted when the scope closes. */
  get signal() {
    return this.#ending.signal;
  }

  defer(cleanUp) {
    if (this.signal.aborted) cleanUp();
    else this.#cleanUps.push(cleanUp);
  }

  /** Runs `work` in a scope of its own, which closes when it ends or at the deadline. */
  async within(limitMs, work) {
    const scope = new Scope();
    this.defer(() => scope.close());

    let timer;
    const deadline = new Promise((_, reject) => {
      timer = setTimeout(reject, limitMs, new Error(`Not finished after ${limitMs / 1000} s`));
    });
    try {
      return await Promise.race([work(scope), deadline]);
    } finally {
      clearTimeout(timer);
      await scope.close();
    }
  }

  close() {
    this.#closing ??= this.#cleanUp();
    return this.#closing;
  }

  async #cleanUp() {
    this.#ending.abort();
    for (const cleanUp of this.#cleanUps.toReversed()) await cleanUp();
  }
}

/** Runs a whole benchmark, and cleans up after it however it ends. */
export async function runBenchmark(limitMs, work) {
  const everything = new Scope();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => everything.close().then(() => process.exit(1)));
  }
  await everything.within(limitMs, work);
}
