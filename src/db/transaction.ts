import type { Expression, Insertable, Kysely, Selectable, SqlBool } from "kysely";
import type { DeliveryStatus } from "../model/delivery.ts";
import type { Transition } from "../model/destination.ts";
import type { Principal } from "../model/principal.ts";
import type { TenantLimits } from "../model/tenant.ts";
import type { DeadReason } from "../policy/decision.ts";
import type { Random, Rules } from "../policy/rules.ts";
import type { RecentEvents } from "./recent-events.ts";
import type { AttemptRow, QueueRow, Stage } from "./rows/deliveries.ts";
import type { SecretCipher } from "./secret-cipher.ts";
import type { Tables } from "./tables.ts";

/** One database transaction, as an operation sees it. */
export interface Transaction extends DatabaseAccess {
  /** The database's time, so that workers on different hosts agree. */
  now: number;
  /** The source of jitter. */
  random: Random;
  /** Parses the `config` column of a destination into the rules that are in force. */
  rulesOf(config: string): Rules;
  /** For each limit that a tenant does not set. */
  defaultLimits: TenantLimits;
  cipher: SecretCipher;
  recentEvents: RecentEvents;
  /** Who the transaction acts for. `operations/access/confinement.ts` applies it. */
  principal: Principal;
  effects: CommitEffects;
}

export interface DatabaseAccess {
  db: Kysely<Tables>;
  dialect: Dialect;
}

/** The statements that each engine implements in its own way. */
export interface Dialect {
  /**
   * Runs a prepared statement. Write it for PostgreSQL; SQLite translates `$1` and `= any($1)`.
   * Name its columns: PostgreSQL fails a prepared `select *` once the table gains a column.
   * Statements run in the order of the calls, whether or not each is awaited.
   */
  select<Row>(text: string, values: unknown[]): Promise<Row[]>;
  /**
   * Like `select`, for a statement that returns no rows. On PostgreSQL, `change`, `insert` and
   * `update` are pipelined: a failure is thrown by a later statement, or by the commit.
   */
  change(text: string, values: unknown[]): Promise<void>;
  /** Inserts many rows. All rows must have the same fields. */
  insert<Table extends keyof Tables>(
    table: Table,
    rows: Insertable<Tables[Table]>[],
  ): Promise<void>;
  /** Sets each row's other fields where its `key` matches. All rows must have the same fields. */
  update<Table extends keyof Tables>(
    table: Table,
    key: keyof Tables[Table] & string,
    rows: Partial<Selectable<Tables[Table]>>[],
  ): Promise<void>;
  /** `column in (…values)`, with a single parameter. */
  inList(column: string, values: readonly (string | number)[]): Expression<SqlBool>;
  /** Locks the `needed` lanes in order of id, and those of `wanted` that nobody else has locked. */
  lockLanes(needed: number[], wanted: number[]): Promise<number[]>;
  /** Locks the right to start requests for those of the tenants that nobody else has locked. */
  tryLockTenants(names: string[]): Promise<string[]>;
  /** Held until the commit: shared to encrypt with the database's key, exclusive to switch it. */
  lockEncryptionKey(mode: "shared" | "exclusive"): Promise<void>;
  /** Reads the first rows of each range by due time. The cost does not grow with the backlog. */
  readQueueRanges(ranges: QueueRange[]): Promise<QueueRow[]>;
  /** Throws `store_full` when the disk is too full to accept new events. */
  assertRoom(): void;
}

export interface QueueRange {
  laneId: number;
  stage: Stage;
  dueBy: number;
  limit: number;
}

/** An upper bound that excludes nothing. */
export const ANY_TIME = Number.MAX_SAFE_INTEGER;

/** What a transaction did. Workers, logs and metrics are told of it after the commit. */
export interface CommitEffects {
  at: number;
  /** Lanes that may have new work. */
  laneIds: number[];
  transitions: Transition[];
  accepted: { api: number; inbound: number; system: number };
  attempts: RecordedAttempt[];
  deadLetters: { laneId: number; reason: DeadReason; count: number }[];
  hasStartedReplay: boolean;
  /** How long after the commit the caller is answered. See `operations/queue/recall-leases.ts`. */
  answerDelayMs: number;
}

/** An attempt that has been written to the history, without its response. */
export interface RecordedAttempt
  extends Pick<
    AttemptRow,
    "deliveryId" | "number" | "durationMs" | "statusCode" | "errorKind" | "decision"
  > {
  laneId: number;
  eventId: string;
  destinationId: string | undefined;
  /** The delivery's status after this attempt. */
  status: DeliveryStatus;
}
