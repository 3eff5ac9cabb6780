import { Environment } from "@marcbachmann/cel-js";
import { LosslessNumber } from "lossless-json";

type Arithmetic = (left: number, right: number) => number;
type Comparison = (left: number, right: number) => boolean;

const ARITHMETIC: Record<string, Arithmetic> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
};

const COMPARISONS: Record<string, Comparison> = {
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
};

const NUMBER_TYPES = ["int", "double", "decimal"];

/**
 * CEL, with three additions for JSON, which has only one kind of number and of time. Arithmetic may
 * mix `int` and `double`. A `decimal` is a number that a double would change: it is passed on as it
 * was written, and computes as a double. `string` also takes a timestamp.
 */
export function createEnvironment(): Environment {
  const environment = new Environment({
    homogeneousAggregateLiterals: false,
    enableOptionalTypes: true,
    limits: { maxAstNodes: 1000, maxDepth: 40 },
  })
    .registerVariable("body", "dyn")
    .registerVariable("headers", "map")
    .registerVariable("event", "map")
    .registerType("decimal", { ctor: LosslessNumber, fields: {} })
    .registerFunction("string(decimal): string", String)
    .registerFunction("double(decimal): double", toDouble)
    .registerFunction("string(google.protobuf.Timestamp): string", (time) => time.toISOString())
    .registerOperator("decimal == decimal", (left, right) => String(left) === String(right));

  for (const left of NUMBER_TYPES) {
    for (const right of NUMBER_TYPES) addNumberOperators(environment, left, right);
  }
  return environment;
}

function addNumberOperators(environment: Environment, left: string, right: string): void {
  function add(operators: Record<string, Arithmetic | Comparison>, resultType: string): void {
    for (const [name, apply] of Object.entries(operators)) {
      const signature = `${left} ${name} ${right}: ${resultType}`;
      environment.registerOperator(signature, (a, b) => apply(toDouble(a), toDouble(b)));
    }
  }

  const hasDecimal = left === "decimal" || right === "decimal";
  if (hasDecimal || left !== right) add(ARITHMETIC, "double");
  if (hasDecimal) add(COMPARISONS, "bool");
}

function toDouble(value: unknown): number {
  return Number(value instanceof LosslessNumber ? value.value : value);
}
