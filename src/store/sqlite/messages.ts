import type { Refusal } from "../../model/errors.ts";
import type { Committed, EngineOptions } from "../engine.ts";
import type { Call } from "../operations.ts";

export interface ThreadOptions extends EngineOptions {
  role: "writer" | "reader";
}

export type Request =
  | { kind: "open" }
  | { kind: "call"; call: Call }
  | { kind: "shrink"; keptShare: number }
  | { kind: "rewrite" }
  | { kind: "close" };

/** A thread answers each request, in order. */
export type Reply =
  | { kind: "done"; committed: Committed }
  | { kind: "refused"; refusal: Refusal }
  | { kind: "failed"; message: string; stack: string | undefined };
