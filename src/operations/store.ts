import { EventEmitter } from "node:events";
import { createRequire } from "node:module";
import type { Call, Engine, EngineOptions, Mode } from "../db/engine.ts";
import { engineOf } from "../db/engine.ts";
import type { UpgradeLog } from "../db/migrations/migrations.ts";
import { openSqlite } from "../db/sqlite/engine.ts";
import type { CommitEffects, Transaction } from "../db/transaction.ts";
import type { Logger } from "../model/logger.ts";
import type { Principal } from "../model/principal.ts";
import { OPERATOR } from "../model/principal.ts";
import { OPERATIONS } from "./operation-table.ts";

/** The operations of one mode as methods, without their `tx` parameter. */
type MethodsOf<Name extends Mode, Table = (typeof OPERATIONS)[Name]> = {
  [Key in keyof Table]: Table[Key] extends (tx: Transaction, ...args: infer Args) => infer Result
    ? (...args: Args) => Result
    : never;
};

type Methods = MethodsOf<"write"> & MethodsOf<"lookup"> & MethodsOf<"poll"> & MethodsOf<"browse">;

/**
 * The database, with one method for each entry of `operation-table.ts`. Each call is one
 * transaction that takes and returns plain data, so an engine may run it on another thread, or
 * again after a conflict.
 */
export interface Store extends Methods {
  readonly principal: Principal;
  /** The same database, with every operation run for another principal. */
  actingAs(principal: Principal): Store;
  /** Calls back when lanes may have new work from this process or, on PostgreSQL, another. */
  onWork(listener: (laneIds: number[]) => void): void;
  /** Calls back after each write that this process commits. */
  onCommit(listener: (effects: CommitEffects) => void): void;
  shrink(keptShare: number): Promise<void>;
  rewrite(): Promise<void>;
  close(): Promise<void>;
}

export interface StoreOptions extends EngineOptions {
  /** Replaces the database's clock. */
  clock?: () => number;
  logger: Logger;
}

export async function openStore({ clock, logger, ...engineOptions }: StoreOptions): Promise<Store> {
  const engine = await openEngine(engineOptions, (message) => logger.info({}, message));
  const emitter = new EventEmitter();

  async function run(call: Call): Promise<unknown> {
    const { value, effects } = await engine.run(call);
    if (effects.laneIds.length > 0) emitter.emit("work", effects.laneIds);
    if (call.mode === "write") emitter.emit("commit", effects);
    return value;
  }

  function actingAs(principal: Principal): Store {
    const methods = (["write", "lookup", "poll", "browse"] as const).flatMap((mode) =>
      Object.keys(OPERATIONS[mode]).map((name) => [
        name,
        (...args: unknown[]) => run({ mode, name, args, principal, now: clock?.() }),
      ]),
    );

    return {
      // `Object.fromEntries` loses the link between each name and its signature.
      ...(Object.fromEntries(methods) as Methods),
      principal,
      actingAs,
      onWork(listener) {
        emitter.on("work", listener);
        engine.listen?.(listener);
      },
      onCommit: (listener) => void emitter.on("commit", listener),
      shrink: async (keptShare) => engine.shrink?.(keptShare),
      rewrite: async () => engine.rewrite?.(),
      close: () => engine.close(),
    };
  }

  return actingAs(OPERATOR);
}

/** Loads only the driver that is needed. */
async function openEngine(options: EngineOptions, log: UpgradeLog): Promise<Engine> {
  if (engineOf(options.database) === "postgres") {
    const { openPostgres } = await import("../db/postgres/engine.ts");
    return openPostgres(OPERATIONS, options, log);
  }
  // Functions cannot be sent to a thread, so SQLite gets a program that contains the operations.
  const threadEntry = createRequire(import.meta.url).resolve("#program/sqlite-thread");
  return openSqlite(threadEntry, options, log);
}
