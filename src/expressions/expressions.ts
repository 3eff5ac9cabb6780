import { LRUCache } from "lru-cache";
import type { Payload } from "../model/event.ts";
import type { Transform } from "../model/expression.ts";
import { runInSteps, type Steps } from "../model/steps.ts";
import { compile, type Program } from "./compile.ts";
import { describeError, ExpressionError, missingFieldOf } from "./errors.ts";
import type { EventVariables } from "./event-variables.ts";
import { evaluateWithinBudget } from "./metering.ts";
import { toJson } from "./to-json.ts";

export { EventVariables } from "./event-variables.ts";

/** `cause` is one sentence for whoever wrote the expression. */
export type Failure = { kind: "failed"; cause: string };
export type FilterResult = { kind: "match" } | { kind: "skip"; missingField?: string } | Failure;
export type TransformResult = { kind: "transformed"; payload: Payload } | Failure;

/** A result may have this many bytes, and twice as many as its payload besides. */
const BASE_RESULT_BYTES = 32 * 1024;

const programs = new LRUCache<string, Program>({
  maxSize: 2_000_000,
  sizeCalculation: (program) => program.size,
  memoMethod: (source) => compile(source),
});

/** What is wrong with an expression, to follow its field's name. Null if nothing is. */
export function problemOf(source: string, use: "filter" | "transform"): string | null {
  try {
    const { type } = programs.memo(source);
    const isWrongType = use === "filter" && type !== "bool" && type !== "dyn";
    return isWrongType ? `must be true or false, and is of type ${type}` : null;
  } catch (error) {
    return `is not valid: ${describeError(error)}`;
  }
}

export async function applyFilter(
  source: string,
  variables: EventVariables,
): Promise<FilterResult> {
  try {
    const result = await evaluate(source, variables);
    if (typeof result === "boolean") return { kind: result ? "match" : "skip" };
    throw new ExpressionError("Its result is neither true nor false");
  } catch (error) {
    const missingField = missingFieldOf(error);
    return missingField === null ? failure("filter", error) : { kind: "skip", missingField };
  }
}

/** A text result is the body as it is. Any other is written as JSON. */
export async function applyTransform(
  transform: Transform,
  variables: EventVariables,
): Promise<TransformResult> {
  try {
    const result = await evaluate(transform.body, variables);
    const maxBytes = BASE_RESULT_BYTES + 2 * variables.parsedBytes;
    const isText = typeof result === "string";
    const bytes = Buffer.from(isText ? result : await runInSteps(toJson(result, maxBytes)));
    if (bytes.length > maxBytes) throw ExpressionError.resultTooLarge(maxBytes);

    const contentType =
      transform.contentType ?? (isText ? "text/plain; charset=utf-8" : "application/json");
    return { kind: "transformed", payload: { bytes, contentType, contentEncoding: null } };
  } catch (error) {
    return failure("transform", error);
  }
}

async function evaluate(source: string, variables: EventVariables): Promise<unknown> {
  const program = programs.memo(source);
  const context = await variables.read(program.usesBody);
  return runInSteps(inTurn(() => evaluateWithinBudget(program, context, variables.parsedBytes)));
}

/** How long evaluations may follow each other before they let the event loop run. */
const MAX_RUN_MS = 2;
let runMs = 0;

function* inTurn<Result>(work: () => Result): Steps<Result> {
  if (runMs > MAX_RUN_MS) {
    yield;
    runMs = 0;
  }

  const startedAt = performance.now();
  try {
    return work();
  } finally {
    runMs += performance.now() - startedAt;
  }
}

function failure(use: "filter" | "transform", error: unknown): Failure {
  return { kind: "failed", cause: `The ${use} failed: ${describeError(error)}.` };
}
