import { resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf, ReknockError } from "../../model/errors.ts";
import type { Committed, Engine, EngineOptions } from "../engine.ts";
import type { UpgradeLog } from "../migrations/migrations.ts";
import type { LogMessage, Reply, Request, ThreadOptions } from "./messages.ts";

/** A thread's objects live for one transaction, so the default young heap of 48 MB is wasted. */
const YOUNG_HEAP_MB = { writer: 12, reader: 3 };

/**
 * SQLite's calls block, so they run off the event loop: writes and their fsyncs on one thread, and
 * slow reads on another. `threadEntry` is the file of a program that calls `serveOperations`.
 */
export async function openSqlite(
  threadEntry: string,
  options: EngineOptions,
  log: UpgradeLog,
): Promise<Engine> {
  const database = resolve(options.database);
  const writer = new Thread(threadEntry, { ...options, database, role: "writer" }, log);
  const reader = new Thread(threadEntry, { ...options, database, role: "reader" }, log);

  try {
    await writer.ask({ kind: "open" });
    await reader.ask({ kind: "open" });
  } catch (error) {
    await Promise.all([writer.terminate(), reader.terminate()]);
    throw error;
  }

  return {
    run(call) {
      const isUrgent = call.mode === "write" || call.mode === "lookup";
      return (isUrgent ? writer : reader).ask({ kind: "call", call });
    },
    async shrink(keptShare) {
      let hasMore: unknown = true;
      while (hasMore) hasMore = (await writer.ask({ kind: "shrink", keptShare })).value;
    },
    async rewrite() {
      await writer.ask({ kind: "rewrite" });
    },
    async close() {
      // Close the writer last, because the last connection checkpoints the WAL into the main file.
      for (const thread of [reader, writer]) {
        await thread.ask({ kind: "close" }).finally(() => thread.terminate());
      }
    },
  };
}

class Thread {
  readonly #worker: Worker;
  readonly #awaited: ((reply: Reply) => void)[] = [];
  #ending: Reply | null = null;

  constructor(entry: string, workerData: ThreadOptions, log: UpgradeLog) {
    const resourceLimits = { maxYoungGenerationSizeMb: YOUNG_HEAP_MB[workerData.role] };
    this.#worker = new Worker(entry, { workerData, resourceLimits, execArgv: [] });
    this.#worker.on("message", (message: Reply | LogMessage) => {
      if (message.kind === "log") log(message.message);
      else this.#awaited.shift()?.(message);
    });
    this.#worker.on("error", (error) => this.#end(`failed (${messageOf(error)})`));
    this.#worker.on("exit", () => this.#end("is closed"));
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

  async terminate(): Promise<void> {
    await this.#worker.terminate();
  }

  #end(how: string): void {
    const message = `The database connection ${how}. Start the gateway again.`;
    this.#ending ??= { kind: "refused", refusal: { code: "store_unavailable", message } };
    for (const onReply of this.#awaited.splice(0)) onReply(this.#ending);
  }
}
