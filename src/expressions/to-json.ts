import { Optional } from "@marcbachmann/cel-js";
import { Duration, UnsignedInt } from "@marcbachmann/cel-js/evaluator";
import { LosslessNumber } from "lossless-json";
import type { Steps } from "../model/steps.ts";
import { ExpressionError } from "./errors.ts";

const VALUES_PER_STEP = 4000;

interface OpenCollection {
  entries: Iterator<[unknown, unknown], undefined>;
  separator: string;
  closing: "}" | "]";
}

/**
 * Writes a result as JSON, with every digit of its numbers. A small result can refer to one value
 * billions of times, so the limit is checked while writing.
 */
export function* toJson(result: unknown, maxLength: number): Steps<string> {
  const open: OpenCollection[] = [];
  let json = start(result, open);

  for (let values = 1, inner = open.at(-1); inner; values += 1, inner = open.at(-1)) {
    if (json.length > maxLength) throw ExpressionError.resultTooLarge(maxLength);
    if (values % VALUES_PER_STEP === 0) yield;

    const entry = inner.entries.next().value;
    if (entry) {
      const name = inner.closing === "}" ? `${JSON.stringify(String(entry[0]))}:` : "";
      json += inner.separator + name + start(entry[1], open);
      inner.separator = ",";
    } else {
      json += inner.closing;
      open.pop();
    }
  }
  return json;
}

/** The whole of a scalar, or the bracket of a collection, which is then added to `open`. */
function start(value: unknown, open: OpenCollection[]): string {
  if (value instanceof Optional) return start(value.orValue(null), open);

  const isMap = value instanceof Map;
  if (!isMap && !Array.isArray(value)) return scalarToJson(value);
  open.push({ entries: value.entries(), separator: "", closing: isMap ? "}" : "]" });
  return isMap ? "{" : "[";
}

function scalarToJson(value: unknown): string {
  if (value === null || typeof value === "string" || value instanceof Date) {
    return JSON.stringify(value);
  }
  if (typeof value === "boolean" || typeof value === "bigint") return String(value);
  if (value instanceof LosslessNumber || value instanceof UnsignedInt) return String(value);
  if (typeof value === "number") {
    if (Number.isFinite(value)) return String(value);
    throw new ExpressionError(`Its result has the number ${value}, which JSON cannot hold`);
  }
  if (value instanceof Duration) return JSON.stringify(String(value));
  if (value instanceof Uint8Array) return JSON.stringify(Buffer.from(value).toString("base64"));
  throw new ExpressionError("Its result has a value that JSON cannot hold, such as a type");
}
