import type { ASTNode, TypeDeclaration } from "@marcbachmann/cel-js";
import type { Program } from "./compile.ts";
import { type Cost, FUNCTION_COSTS, LOOP_COSTS, OPERATOR_COSTS, sizeOf } from "./costs.ts";
import { ExpressionError } from "./errors.ts";
import { createEnvironment } from "./language.ts";
import { childrenOf, nameOf } from "./syntax-tree.ts";

// The CEL library has no budget. It evaluates every node through its evaluator's `run`, so this file
// replaces that method with one that counts. That is why package.json pins the library's version.
//
// The budget counts work and not time, so an expression and a payload always have the same result,
// however busy the machine. It grows with the payload, so an expression can cost about as much as
// one more delivery of that payload, and no more.

const BASE_UNITS = 2000;
const UNITS_PER_BYTE = 2;
const MAX_UNITS = 20_000;

/** `||`, `&&`, `all` and `exists` carry on after an error, which is slow to make. */
const ERROR_UNITS = 100;

/** The parts of the library's evaluator and type checker that its macros are given. */
interface Evaluator {
  run(node: ASTNode, context: unknown): unknown;
  tryEval(node: ASTNode, context: unknown): unknown;
  debugType(value: unknown): TypeDeclaration;
  debugTypeDeep(value: unknown): TypeDeclaration;
}
interface Checker {
  check(node: ASTNode, context: unknown): TypeDeclaration;
  getType(name: string): TypeDeclaration;
}

const OVER_BUDGET = new ExpressionError(
  "It does too much work for a payload of this size. Loop over less, or simplify it",
);

/** The evaluation that is running. Evaluating is synchronous, so there is at most one. */
let running: Program;
let unitsLeft = 0;

/** Operands that were evaluated to find their cost, until the library asks for them. */
const evaluatedOperands = new Map<ASTNode, unknown>();

let meteredEvaluator: Evaluator | undefined;

/** A macro is the way to the library's evaluator. It also takes a program's root through `run`. */
export const ENVIRONMENT = createEnvironment().registerFunction("runMetered(ast): dyn", () => ({
  typeCheck: (checker: Checker) => flattenTypes(checker).getType("dyn"),
  evaluate(evaluator: Evaluator, _macro: unknown, context: unknown) {
    meteredEvaluator ??= meter(evaluator);
    return meteredEvaluator.run(running.root, context);
  },
}));

const runMetered = ENVIRONMENT.parse("runMetered(0)");
runMetered.check();

export function evaluateWithinBudget(
  program: Program,
  variables: Record<string, unknown>,
  payloadBytes: number,
): unknown {
  running = program;
  unitsLeft = Math.min(BASE_UNITS + UNITS_PER_BYTE * payloadBytes, MAX_UNITS);

  // A stack trace is most of what an error costs, and nobody reads these.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return runMetered(variables);
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
    evaluatedOperands.clear();
  }
}

/**
 * Makes every list and map hold `dyn`. The library keeps each nested type that it sees for ever, and
 * a few lines of CEL can make one whose name is gigabytes long.
 */
function flattenTypes(checker: Checker): Checker {
  const check = checker.check.bind(checker);
  checker.check = (node, context) => {
    const type = check(node, context);
    return type.kind === "list" || type.kind === "map" ? checker.getType(type.kind) : type;
  };
  return checker;
}

function meter(evaluator: Evaluator): Evaluator {
  const run = evaluator.run.bind(evaluator);
  const tryEval = evaluator.tryEval.bind(evaluator);
  evaluator.debugTypeDeep = evaluator.debugType;

  evaluator.tryEval = (node, context) => {
    const result = tryEval(node, context);
    if (result instanceof Error) spend(ERROR_UNITS);
    return result;
  };

  evaluator.run = (node, context) => {
    const evaluated = evaluatedOperands.get(node);
    if (evaluated !== undefined) {
      evaluatedOperands.delete(node);
      return evaluated;
    }

    spend(1);
    const evaluate = (child: ASTNode) => evaluator.run(child, context);
    if (node.op === "map") return toMap(node.args, evaluate);
    if (running.patterns.has(node)) return matches(node, evaluate);

    const [operands, cost] = costOf(node);
    if (cost) {
      const values = operands.map(evaluate);
      spend(cost(values, unitsLeft));
      for (const [index, operand] of operands.entries()) {
        evaluatedOperands.set(operand, values[index]);
      }
    }
    return run(node, context);
  };
  return evaluator;
}

function spend(units: number): void {
  unitsLeft -= units;
  if (unitsLeft < 0) throw OVER_BUDGET;
}

/** The operands that a node's cost depends on, and that cost. */
function costOf(node: ASTNode): [ASTNode[], Cost?] {
  const name = nameOf(node);
  if (node.op === "rcall" && LOOP_COSTS[name]) return [[node.args[1]], LOOP_COSTS[name]];

  const cost =
    node.op === "call" || node.op === "rcall" ? FUNCTION_COSTS[name] : OPERATOR_COSTS[name];
  return cost ? [childrenOf(node), cost] : [[]];
}

/** The library would make a plain object, which reorders some keys and drops others. */
function toMap(entries: [ASTNode, ASTNode][], evaluate: (node: ASTNode) => unknown) {
  const map = new Map<unknown, unknown>();
  for (const [keyNode, valueNode] of entries) {
    const key = evaluate(keyNode);
    if (typeof key === "object") {
      throw new ExpressionError("A key must be text, a number or a bool", keyNode);
    }
    spend(sizeOf(key));
    map.set(key, evaluate(valueNode));
  }
  return map;
}

function matches(call: ASTNode, evaluate: (node: ASTNode) => unknown): boolean {
  const [receiver = call] = childrenOf(call);
  const [text, pattern] = [evaluate(receiver), running.patterns.get(call)];
  if (typeof text !== "string" || !pattern) throw new ExpressionError("matches needs text", call);

  spend(((text.length + 1) * pattern.programSize()) / 4);
  return pattern.matcher(text).find();
}
