import { EventEmitter } from "node:events";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import type { Call, Engine, EngineOptions, Mode } from "../db/engine.ts";
import { engineOf } from "../db/engine.ts";
import { openSqlite } from "../db/sqlite/engine.ts";
import type { CommitEffects, Transaction } from "../db/transaction.ts";
import { isTemporary } from "../model/errors.ts";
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
  /** Calls back after each write that fails because the database is unavailable or full. */
  onWriteOutage(listener: () => void): void;
  /** Why the database cannot be used again until the process restarts, or null. */
  failure(): string | null;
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
  const engine = await openEngine(engineOptions, logger);
  const emitter = new EventEmitter();

  /** A listener's error must not reach the caller, who would take the commit for a failure. */
  function isolated<Value>(listener: (value: Value) => void): (value: Value) => void {
    return (value) => {
      try {
        listener(value);
      } catch (error) {
        logger.error({ err: error }, "A listener failed after a transaction was committed");
      }
    };
  }

  async function run(call: Call): Promise<unknown> {
    const { value, effects } = await engine.run(call).catch((error) => {
      if (call.mode === "write" && isTemporary(error)) emitter.emit("write-outage");
      throw error;
    });
    if (effects.laneIds.length > 0) emitter.emit("work", effects.laneIds);
    if (call.mode === "write") emitter.emit("commit", effects);
    if (effects.answerDelayMs > 0) await sleep(effects.answerDelayMs);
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
        emitter.on("work", isolated(listener));
        engine.listen?.(isolated(listener));
      },
      onCommit: (listener) => void emitter.on("commit", isolated(listener)),
      onWriteOutage: (listener) => void emitter.on("write-outage", isolated(listener)),
      failure: () => engine.failure?.() ?? null,
      shrink: async (keptShare) => engine.shrink?.(keptShare),
      rewrite: async () => engine.rewrite?.(),
      close: () => engine.close(),
    };
  }

  return actingAs(OPERATOR);
}

/** Loads only the driver that is needed. */
async function openEngine(options: EngineOptions, logger: Logger): Promise<Engine> {
  if (engineOf(options.database) === "postgres") {
    const { openPostgres } = await import("../db/postgres/engine.ts");
    return openPostgres(OPERATIONS, options, logger);
  }
  // Functions cannot be sent to a thread, so SQLite gets a program that contains the operations.
  const threadEntry = createRequire(import.meta.url).resolve("#program/sqlite-thread");
  return openSqlite(threadEntry, options, logger);
}
