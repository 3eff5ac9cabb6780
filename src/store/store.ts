import { EventEmitter } from "node:events";
import { ReknockError } from "../model/errors.ts";
import type { Engine, EngineOptions } from "./engine.ts";
import type { News } from "./news.ts";
import { type Call, type Mode, OPERATIONS } from "./operations.ts";
import type { Session } from "./session.ts";
import { openSqlite } from "./sqlite/engine.ts";

type Bound<Operations> = {
  [Name in keyof Operations]: Operations[Name] extends (
    session: Session,
    ...args: infer Args
  ) => infer Result
    ? (...args: Args) => Result
    : never;
};

type BoundMode<Name extends Mode> = Bound<(typeof OPERATIONS)[Name]>;
type Operations = BoundMode<"write"> &
  BoundMode<"lookup"> &
  BoundMode<"poll"> &
  BoundMode<"browse">;

/**
 * The storage contract. Each operation is one transaction, and takes and returns plain data, so an
 * engine is free to run it on another thread or to run it again after a conflict.
 */
export interface Store extends Operations {
  /** Calls back when lanes may have new work, from this process or, if it can tell, another. */
  onWork(listener: (laneIds: number[]) => void): void;
  /** Calls back with what each of this process's writes has committed. */
  onNews(listener: (news: News) => void): void;
  /** The tenant that this store is confined to, if any. */
  readonly portal: string | null;
  /** The same store, in which only what a tenant's portal may see exists. */
  confinedTo(tenant: string): Store;
  shrink(keptShare: number): Promise<void>;
  rewrite(): Promise<void>;
  close(): Promise<void>;
}

export interface StoreOptions extends EngineOptions {
  /** Replaces the database's clock. */
  clock?: () => number;
}

export async function openStore(options: StoreOptions): Promise<Store> {
  const { clock, ...engineOptions } = options;
  const engine = await openEngine(engineOptions);
  const emitter = new EventEmitter();

  async function run(call: Call): Promise<unknown> {
    const { value, news } = await engine.run(call);
    if (news.laneIds.length > 0) emitter.emit("work", news.laneIds);
    if (call.mode === "write") emitter.emit("news", news);
    return value;
  }

  function storeFor(portal: string | null): Store {
    const methods = (["write", "lookup", "poll", "browse"] as const).flatMap((mode) =>
      Object.keys(OPERATIONS[mode]).map((name) => [
        name,
        (...args: unknown[]) => run({ mode, name, args, portal, now: clock?.() }),
      ]),
    );

    return {
      // `Object.fromEntries` forgets which signature belongs to which name.
      ...(Object.fromEntries(methods) as Operations),
      onWork(listener) {
        emitter.on("work", listener);
        engine.listen?.(listener);
      },
      onNews: (listener) => void emitter.on("news", listener),
      portal,
      confinedTo: storeFor,
      shrink: async (keptShare) => engine.shrink?.(keptShare),
      rewrite: async () => engine.rewrite?.(),
      close: () => engine.close(),
    };
  }
  return storeFor(null);
}

/** Taken as a path, one of these would become a strange file, or put a password in a message. */
const NOT_PATHS = [
  /^:memory:|:\/\//,
  /^(sqlite3?|file|jdbc|postgres(ql)?):/i,
  /(^|[\s;])(host|dbname|user|password|server)=/i,
  /^[^\\/:]+:[^\\/]*@/,
];

export function engineOf(database: string): "postgres" | "sqlite" {
  if (/^postgres(ql)?:\/\//.test(database)) return "postgres";

  if (NOT_PATHS.some((pattern) => pattern.test(database))) {
    throw new ReknockError(
      "invalid_configuration",
      "--database must be a plain file path, such as reknock.db, or a URL such as " +
        "postgres://user:password@host:5432/name.",
    );
  }
  return "sqlite";
}

/** Loads only the driver that is needed. */
async function openEngine(options: EngineOptions): Promise<Engine> {
  return engineOf(options.database) === "postgres"
    ? (await import("./postgres/engine.ts")).openPostgres(options)
    : openSqlite(options);
}
