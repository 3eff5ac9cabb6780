/** Owns what a benchmark starts, so that a failure, a deadline or Ctrl-C leaves nothing running. */
export class Scope {
  #cleanUps = [];
  #controller = new AbortController();
  #closing;

  /** Aborted when the scope closes. */
  get signal() {
    return this.#controller.signal;
  }

  defer(cleanUp) {
    if (this.signal.aborted) cleanUp();
    else this.#cleanUps.push(cleanUp);
  }

  /** Runs `work` in a child scope, which closes when `work` ends or after `limitMs`. */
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
    this.#controller.abort();
    for (const cleanUp of this.#cleanUps.toReversed()) await cleanUp();
  }
}

/** Runs a whole benchmark, and cleans up after it however it ends. */
export async function runBenchmark(limitMs, work) {
  const rootScope = new Scope();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => rootScope.close().then(() => process.exit(1)));
  }
  await rootScope.within(limitMs, work);
}
