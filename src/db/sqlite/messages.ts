import type { ErrorData } from "../../model/errors.ts";
import type { LogLevel } from "../../model/logger.ts";
import type { Call, Committed, EngineOptions } from "../engine.ts";

export interface ThreadOptions extends EngineOptions {
  role: "writer" | "reader";
}

/** The first request is always `open`, and the last is `close`. */
export type Request =
  | { kind: "open"; options: ThreadOptions }
  | { kind: "call"; call: Call }
  | { kind: "shrink"; keptShare: number }
  | { kind: "checkpoint"; mode: "passive" | "truncate" }
  | { kind: "rewrite" }
  | { kind: "check-files" }
  | { kind: "close" };

/** A thread answers each request, in order. */
export type Reply =
  | { kind: "done"; committed: Committed }
  | { kind: "refused"; refusal: ErrorData }
  | { kind: "failed"; message: string; stack: string | undefined };

/** Sent at any time, and not an answer to a request. */
export interface LogMessage {
  kind: "log";
  level: LogLevel;
  fields: object;
  message: string;
}
