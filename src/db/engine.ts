import { LRUCache } from "lru-cache";
import { effectiveSettings, toRules } from "../model/effective-settings.ts";
import { ReknockError } from "../model/errors.ts";
import type { Principal } from "../model/principal.ts";
import type { Settings } from "../model/settings.ts";
import { type TenantDefaults, withBlanks } from "../model/tenant.ts";
import { seededRandom } from "../policy/random.ts";
import type { Rules } from "../policy/rules.ts";
import { KeyGuard } from "./key-guard.ts";
import { RecentEvents } from "./recent-events.ts";
import { type EncryptionKeys, SecretCipher } from "./secret-cipher.ts";
import type { CommitEffects, DatabaseAccess, Dialect, Transaction } from "./transaction.ts";

export interface EngineOptions {
  /** A file path, or a `postgres://` URL. */
  database: string;
  defaults: Settings;
  tenantDefaults: TenantDefaults;
  minFreeDiskBytes: number;
  /** With none, secrets are stored in plain. */
  encryptionKeys?: EncryptionKeys;
  /** Refuse to create a database, so that a mistyped path is noticed. */
  mustExist?: boolean;
  /** Makes jitter repeatable. It is a seed because a function cannot be sent to a thread. */
  randomSeed?: number;
}

/** A database that runs operations: SQLite or PostgreSQL. */
export interface Engine {
  /** Runs the call in one transaction. A database outage is thrown as a temporary error. */
  run(call: Call): Promise<Committed>;
  /** Reports lanes that other processes gave work to. Any report may be lost. */
  listen?(onWork: (laneIds: number[]) => void): void;
  /** Why this engine will never work again, or null. An outage that can end is not a failure. */
  failure?(): string | null;
  /** Returns free pages to the file system, except for `keptShare` of the database's size. */
  shrink?(keptShare: number): Promise<void>;
  /** Rebuilds the database file, so that it holds no trace of old values. Writes wait meanwhile. */
  rewrite?(): Promise<void>;
  close(): Promise<void>;
}

/** The kind of connection that an operation needs. See `operations/operation-table.ts`. */
export type Mode = "write" | "lookup" | "poll" | "browse";

export type OperationTable = Record<
  Mode,
  Record<string, (tx: Transaction, ...args: never[]) => Promise<unknown>>
>;

/** A call to an operation, as plain data. */
export interface Call {
  mode: Mode;
  name: string;
  args: unknown[];
  principal: Principal;
  /** Replaces the database's clock. */
  now?: number;
}

export interface Committed {
  value: unknown;
  effects: CommitEffects;
}

const READING_FIRST = new WeakSet<object>();

/**
 * Marks an operation that awaits a `dialect.select` before it writes or reads `tx.now`. On
 * PostgreSQL, its first statements then share a round trip with the start of its transaction.
 */
export function readsFirst<Operation extends object>(operation: Operation): Operation {
  READING_FIRST.add(operation);
  return operation;
}

/**
 * Returns the function that runs a call inside a transaction. `begun` resolves with the database's
 * time once the engine has begun it, and has checked the format.
 */
export function operationRunner(operations: OperationTable, options: EngineOptions) {
  const { encryptionKeys = {} } = options;
  const keyGuard = encryptionKeys.current && new KeyGuard(encryptionKeys);
  const random = options.randomSeed === undefined ? Math.random : seededRandom(options.randomSeed);
  const rules = new LRUCache<string, Rules>({
    max: 1000,
    memoMethod: (config) => toRules(effectiveSettings(JSON.parse(config), options.defaults)),
  });
  const rulesOf = (config: string) => rules.memo(config);
  const defaultLimits = withBlanks(options.tenantDefaults).limits;
  const recentEvents = new RecentEvents();

  return async (access: DatabaseAccess, call: Call, begun: Promise<number>): Promise<Committed> => {
    const { db, dialect } = access;
    const { mode, name, args, principal } = call;
    const effects = noEffects();
    // The type `Store` has already matched the arguments to the operation's name.
    const operation = operations[mode][name] as (...all: unknown[]) => Promise<unknown>;
    const tx: Transaction = {
      db,
      dialect,
      now: Number.NaN,
      random,
      rulesOf,
      defaultLimits,
      cipher: new SecretCipher(encryptionKeys),
      recentEvents,
      principal,
      effects,
    };
    const ready = begun.then((databaseNow) => {
      tx.now = call.now ?? databaseNow;
      effects.at = tx.now;
    });

    if (READING_FIRST.has(operation)) tx.dialect = answeringAfter(ready, dialect);
    else await ready;
    const work = () => operation(tx, ...args);
    const running = keyGuard && mode === "write" ? keyGuard.run(tx, operation, work) : work();
    const [, value] = await Promise.all([ready, running]);
    return { value, effects };
  };
}

/** A dialect whose reads are sent at once, and answered only after `ready`. */
function answeringAfter(ready: Promise<void>, dialect: Dialect): Dialect {
  async function select<Row>(text: string, values: unknown[]): Promise<Row[]> {
    const rows = dialect.select<Row>(text, values);
    await Promise.allSettled([rows]);
    await ready;
    return rows;
  }
  return { ...dialect, select };
}

export function noEffects(at = 0): CommitEffects {
  return {
    at,
    laneIds: [],
    transitions: [],
    accepted: { api: 0, inbound: 0, system: 0 },
    attempts: [],
    deadLetters: [],
    hasStartedReplay: false,
    answerDelayMs: 0,
  };
}

/** Text that is not a file path. Used as one, it would create an odd file or log a password. */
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
