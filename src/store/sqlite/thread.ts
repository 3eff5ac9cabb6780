import { parentPort, workerData } from "node:worker_threads";
import type { Database } from "better-sqlite3";
import { codeOf, messageOf, ReknockError } from "../../model/errors.ts";
import type { Committed } from "../engine.ts";
import { type Call, perform } from "../operations.ts";
import type { News, Session } from "../session.ts";
import { connect } from "./dialect.ts";
import { openForReading, openForWriting } from "./file.ts";
import type { Reply, Request, ThreadOptions } from "./messages.ts";

// The entry point of a thread that owns one SQLite connection and runs whole operations on it.

const options: ThreadOptions = workerData;

let connection: Database;
let access: Pick<Session, "db" | "dialect">;
let previous: Promise<unknown> = Promise.resolve();

parentPort?.on("message", (request: Request) => {
  previous = previous.then(async () => parentPort?.postMessage(await answer(request)));
});

async function answer(request: Request): Promise<Reply> {
  try {
    const news: News = { laneIds: [], transitions: [] };
    const committed: Committed = { value: await handle(request, news), news };
    return { kind: "done", committed };
  } catch (error) {
    return toReply(error);
  }
}

async function handle(request: Request, news: News): Promise<unknown> {
  switch (request.kind) {
    case "open":
      connection =
        options.role === "writer"
          ? openForWriting(options.database, options.mustExist ?? false)
          : openForReading(options.database);
      access = connect(connection, options.minFreeDiskBytes);
      return null;
    case "call":
      return transact(request.call, news);
    case "close":
      connection.close();
      return null;
  }
}

async function transact(call: Call, news: News): Promise<unknown> {
  connection.exec(call.mode === "write" ? "begin immediate" : "begin");
  try {
    const session = { ...access, now: call.now ?? Date.now(), defaults: options.defaults, news };
    const value = await perform(session, call);
    connection.exec("commit");
    return value;
  } finally {
    if (connection.inTransaction) connection.exec("rollback");
  }
}

function toReply(error: unknown): Reply {
  const refusal = error instanceof ReknockError ? error : asOutage(error);
  if (refusal)
    return { kind: "refused", refusal: { code: refusal.code, message: refusal.message } };

  const stack = error instanceof Error ? error.stack : undefined;
  return { kind: "failed", message: messageOf(error), stack };
}

function asOutage(error: unknown): ReknockError | null {
  const code = codeOf(error);
  if (code === "SQLITE_FULL") {
    const message =
      "The database's disk is full, so nothing was stored. Free some space, then retry.";
    return new ReknockError("store_full", message);
  }
  if (/^SQLITE_(IOERR|BUSY|LOCKED|READONLY|CANTOPEN|NOMEM|PROTOCOL)/.test(code)) {
    return new ReknockError(
      "store_unavailable",
      `The database cannot be used just now (${messageOf(error)}). ` +
        "Check that its disk has room and that no other program holds it, then retry.",
    );
  }
  return null;
}
