import { resolve } from "node:path";
import type { Logger } from "../../model/logger.ts";
import type { Engine, EngineOptions } from "../engine.ts";
import type { ThreadOptions } from "./messages.ts";
import { ThreadClient } from "./thread-client.ts";

/**
 * SQLite's calls block, so they run off the event loop: writes and their fsyncs on one thread, slow
 * reads on another, and lookups on a third, which starts when it is first needed. `threadEntry` is
 * the file of a program that calls `serveOperations`.
 */
export async function openSqlite(
  threadEntry: string,
  options: EngineOptions,
  logger: Logger,
): Promise<Engine> {
  const database = resolve(options.database);
  const start = (role: ThreadOptions["role"]) =>
    new ThreadClient(threadEntry, { ...options, database, role }, logger);

  const [writer, reader] = [start("writer"), start("reader")];
  const threads = [writer, reader];
  await openInOrder(threads);

  let lookups: Promise<ThreadClient> | null = null;
  async function startLookups(): Promise<ThreadClient> {
    try {
      // A new connection opens whatever is at the path, which must still be the writer's file.
      await writer.ask({ kind: "check-files" });
      const thread = start("reader");
      await openInOrder([thread]);
      threads.push(thread);
      return thread;
    } catch (error) {
      lookups = null;
      throw error;
    }
  }

  return {
    run(call) {
      const request = { kind: "call", call } as const;
      if (call.mode !== "lookup") return (call.mode === "write" ? writer : reader).ask(request);

      lookups ??= startLookups();
      return lookups.then((thread) => thread.ask(request));
    },
    failure: () => threads.find(({ failure }) => failure)?.failure ?? null,
    async shrink(keptShare) {
      // The file shrinks only at a checkpoint. Frequent ones are short, so no write waits long.
      while ((await writer.ask({ kind: "shrink", keptShare })).value) {
        await writer.ask({ kind: "checkpoint", mode: "passive" });
      }
      // A truncating checkpoint also empties the WAL, for which it waits for readers.
      await writer.ask({ kind: "checkpoint", mode: keptShare === 0 ? "truncate" : "passive" });
    },
    async rewrite() {
      await writer.ask({ kind: "rewrite" });
    },
    async close() {
      // From here on, a lookup cannot start a thread that nobody would close.
      lookups ??= Promise.resolve(reader);
      await lookups.catch(() => {});
      try {
        await Promise.all(threads.slice(1).map((thread) => thread.close()));
      } finally {
        // The writer is last, because the last connection checkpoints the WAL into the main file.
        await writer.close();
      }
    },
  };
}

async function openInOrder(threads: ThreadClient[]): Promise<void> {
  try {
    for (const thread of threads) await thread.open();
  } catch (error) {
    await Promise.all(threads.map((thread) => thread.terminate()));
    throw error;
  }
}
