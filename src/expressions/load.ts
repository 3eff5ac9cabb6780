export type Expressions = typeof import("./expressions.ts");

let loading: Promise<Expressions> | undefined;

/** CEL and its libraries are loaded by the first filter or transform, and not before. */
export function loadExpressions(): Promise<Expressions> {
  loading ??= import("./expressions.ts");
  return loading;
}
