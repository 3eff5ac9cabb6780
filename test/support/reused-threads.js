// Starting SQLite's threads takes more processor time than most tests do. So once this is imported,
// a thread that has closed its database is kept, and the next gateway in this process gets it.
// Gateways that run as processes of their own always start new threads.
import { EventEmitter } from "node:events";
import { syncBuiltinESMExports } from "node:module";
import workerThreads from "node:worker_threads";
import { onTestFinished } from "vitest";

const { Worker } = workerThreads;

/** `{ worker, limits }` for each thread that has no database open. */
const idle = [];
let isReusing = true;

/** Makes this test's gateways start and end their own threads. */
export function useNewThreads() {
  isReusing = false;
  onTestFinished(() => {
    isReusing = true;
  });
}

/** The part of a `Worker` that `ThreadClient` uses. */
class BorrowedThread extends EventEmitter {
  #worker;
  #limits;
  #lastRequest;
  #lastReply;
  #unanswered = 0;
  #isReturned = false;

  constructor(entry, options) {
    super();
    this.#limits = JSON.stringify(options.resourceLimits);
    this.#worker = takeIdle(this.#limits) ?? new Worker(entry, options);
    this.#worker.ref();
    this.#worker.on("message", (message) => {
      if (message.kind !== "log") {
        this.#lastReply = message.kind;
        this.#unanswered -= 1;
      }
      this.emit("message", message);
    });
    this.#worker.on("error", (error) => this.emit("error", error));
    this.#worker.on("exit", (code) => this.emit("exit", code));
  }

  postMessage(request) {
    this.#worker.postMessage(request);
    this.#lastRequest = request.kind;
    this.#unanswered += 1;
  }

  async terminate() {
    if (this.#isReturned) return;
    const hasClosed = this.#lastRequest === "close" && this.#lastReply === "done";
    if (!hasClosed || this.#unanswered > 0) return this.#worker.terminate();

    this.#isReturned = true;
    for (const event of ["message", "error", "exit"]) this.#worker.removeAllListeners(event);
    this.#worker.unref();
    idle.push({ worker: this.#worker, limits: this.#limits });
  }
}

function takeIdle(limits) {
  const index = idle.findLastIndex((thread) => thread.limits === limits);
  return index < 0 ? null : idle.splice(index, 1)[0].worker;
}

workerThreads.Worker = new Proxy(Worker, {
  construct(_, [entry, options]) {
    const isReused = isReusing && String(entry).endsWith("sqlite-thread.js");
    return isReused ? new BorrowedThread(entry, options) : new Worker(entry, options);
  },
});
syncBuiltinESMExports();
