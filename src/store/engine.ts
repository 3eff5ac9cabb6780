import { effectiveSettings, toRules } from "../model/effective-settings.ts";
import { memoise } from "../model/memo.ts";
import type { Settings } from "../model/settings.ts";
import type { News } from "./news.ts";
import type { Call } from "./operations.ts";
import type { Session } from "./session.ts";
import { Vault } from "./vault.ts";

export interface EngineOptions {
  /** A file path, or a `postgres://` URL. */
  database: string;
  defaults: Settings;
  minFreeDiskBytes: number;
  /** 32 bytes, if secrets are to be encrypted. */
  encryptionKey?: Uint8Array;
  /** Refuse to create a database, so that a mistyped path is noticed. */
  mustExist?: boolean;
}

/** What a database supplies, besides a `Dialect`, to become a store. */
export interface Engine {
  /** Performs the call in one transaction. Trouble with the database is a temporary error. */
  run(call: Call): Promise<Committed>;

  /** Tells of lanes that other processes gave work. Only a hint: any may be missed. */
  listen?(onWork: (laneIds: number[]) => void): void;

  /** Gives back to the disk the space of deleted rows, beyond `keptShare` of the database. */
  shrink?(keptShare: number): Promise<void>;

  /** Writes the database afresh, with no trace of what was deleted or replaced. Writes wait. */
  rewrite?(): Promise<void>;

  close(): Promise<void>;
}

export interface Committed {
  value: unknown;
  news: News;
}

/** What an engine's sessions all have in common. */
export function sharedBySessions(options: EngineOptions): Pick<Session, "rulesOf" | "vault"> {
  return {
    rulesOf: memoise((config) => toRules(effectiveSettings(JSON.parse(config), options.defaults))),
    vault: new Vault(options.encryptionKey),
  };
}
