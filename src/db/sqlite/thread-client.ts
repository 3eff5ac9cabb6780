import { Worker } from "node:worker_threads";
import { messageOf, ReknockError } from "../../model/errors.ts";
import type { Logger } from "../../model/logger.ts";
import type { Committed } from "../engine.ts";
import type { LogMessage, Reply, Request, ThreadOptions } from "./messages.ts";

/** A thread's objects live for one transaction, so the default young heap of 48 MB is wasted. */
const YOUNG_HEAP_MB = { writer: 12, reader: 3 };

/** Starts a thread that runs `thread.ts`, and sends it requests. */
export class ThreadClient {
  readonly #worker: Worker;
  readonly #options: ThreadOptions;
  readonly #logger: Logger;
  readonly #awaited: ((reply: Reply) => void)[] = [];
  #ending: Reply | null = null;
  #failure: string | null = null;
  #hasStarted = false;

  constructor(entry: string, options: ThreadOptions, logger: Logger) {
    const resourceLimits = { maxYoungGenerationSizeMb: YOUNG_HEAP_MB[options.role] };
    this.#options = options;
    this.#logger = logger;
    this.#worker = new Worker(entry, { resourceLimits, execArgv: [] });
    this.#worker.on("message", (message: Reply | LogMessage) => {
      this.#hasStarted = true;
      if (message.kind === "log") logger[message.level](message.fields, message.message);
      else this.#awaited.shift()?.(message);
    });
    this.#worker.on("error", (error) => this.#fail(messageOf(error)));
    this.#worker.on("exit", (code) => this.#fail(`exit code ${code}`));
  }

  /** Why the thread ended, if it ended without being asked to. */
  get failure(): string | null {
    return this.#failure;
  }

  async open(): Promise<void> {
    await this.ask({ kind: "open", options: this.#options });
  }

  async ask(request: Request): Promise<Committed> {
    const reply =
      this.#ending ??
      (await new Promise<Reply>((onReply) => {
        this.#worker.postMessage(request);
        this.#awaited.push(onReply);
      }));

    switch (reply.kind) {
      case "done":
        return reply.committed;
      case "refused":
        throw new ReknockError(reply.refusal.code, reply.refusal.message);
      case "failed":
        throw Object.assign(new Error(reply.message), { stack: reply.stack });
    }
  }

  /** Closes the connection, unless the thread has already ended. */
  async close(): Promise<void> {
    try {
      if (!this.#ending) await this.ask({ kind: "close" });
    } finally {
      await this.terminate();
    }
  }

  async terminate(): Promise<void> {
    this.#end("The database connection is closed. Start the gateway again.");
    await this.#worker.terminate();
  }

  #fail(cause: string): void {
    if (this.#ending) return;
    if (!this.#hasStarted) {
      this.#end(`A database thread could not start (${cause}). Retry in a moment.`);
      return;
    }

    this.#failure = `A database thread has ended (${cause}). Start the gateway again.`;
    this.#logger.error({}, this.#failure);
    this.#end(this.#failure);
  }

  #end(message: string): void {
    this.#ending ??= { kind: "refused", refusal: { code: "store_unavailable", message } };
    for (const onReply of this.#awaited.splice(0)) onReply(this.#ending);
  }
}
