export { RejectedError, RetryAfterError } from "./errors.ts";
export type { ReceivedEvent } from "./event.ts";
export type { ReceiverOptions } from "./options.ts";
export { createReceiver, type Receiver } from "./receiver.ts";
export {
  type SignOptions,
  sign,
  type VerificationError,
  type VerifyOptions,
  verify,
} from "./sign-and-verify.ts";
export { memoryStore } from "./stores/memory.ts";
export { postgresStore } from "./stores/postgres.ts";
export { type SqliteTransaction, sqliteStore } from "./stores/sqlite.ts";
export type { Store, StoreOptions } from "./stores/store.ts";
