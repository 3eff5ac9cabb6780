import type { ASTNode } from "@marcbachmann/cel-js";
import type { RE2JS } from "re2js";
import { quote } from "../model/errors.ts";
import { suggest } from "../model/validation.ts";
import { FUNCTION_COSTS, LOOP_COSTS, OTHER_MACROS } from "./costs.ts";
import { ExpressionError } from "./errors.ts";
import { EVENT_FIELDS } from "./event-variables.ts";
import { ENVIRONMENT } from "./metering.ts";
import { compilePatterns } from "./patterns.ts";
import { childrenOf, literalTextOf, nameOf } from "./syntax-tree.ts";

/** An expression that has been parsed and checked. */
export interface Program {
  root: ASTNode;
  /** The CEL type of its result. */
  type: string;
  usesBody: boolean;
  /** The compiled pattern of each call of `matches`. */
  patterns: Map<ASTNode, RE2JS>;
  /** Roughly in proportion to its memory. */
  size: number;
}

const FUNCTIONS = [
  ...Object.keys({ ...FUNCTION_COSTS, ...LOOP_COSTS }),
  ...OTHER_MACROS,
  "matches",
];

/** Throws an error with a position if the expression cannot be used. */
export function compile(source: string): Program {
  const parsed = ENVIRONMENT.parse(source);
  const nodes = descendantsOf(parsed.ast);
  for (const node of nodes) checkNames(node);

  const { type = "dyn", error } = parsed.check();
  if (error) throw error;

  const patterns = compilePatterns(nodes.filter((node) => nameOf(node) === "matches"));
  const usesBody = nodes.some((node) => isVariable(node, "body"));
  return { root: parsed.ast, type, usesBody, patterns, size: source.length + 2000 * patterns.size };
}

function descendantsOf(root: ASTNode): ASTNode[] {
  const nodes = [root];
  for (const node of nodes) nodes.push(...childrenOf(node));
  return nodes;
}

/** A misspelt field of `event` or `headers` would count as missing, and match nothing in silence. */
function checkNames(node: ASTNode): void {
  const name = nameOf(node);
  if ((node.op === "call" || node.op === "rcall") && !FUNCTIONS.includes(name)) {
    throw new ExpressionError(`There is no function ${quote(name)}`, node);
  }

  const [owner, field] = fieldAccessOf(node);
  if (field === null) return;
  if (isVariable(owner, "event") && !EVENT_FIELDS.some((known) => known === field)) {
    const advice = suggest(field, EVENT_FIELDS).replace(/\.$/, "");
    throw new ExpressionError(`event has no field ${quote(field)} (${advice})`, node);
  }
  if (isVariable(owner, "headers") && field !== field.toLowerCase()) {
    throw new ExpressionError("The names in headers are in lower case", node);
  }
}

function fieldAccessOf(node: ASTNode): [owner: ASTNode, field: string | null] {
  if (node.op === "." || node.op === ".?") return node.args;
  if (node.op === "[]" || node.op === "[?]") return [node.args[0], literalTextOf(node.args[1])];
  return [node, null];
}

function isVariable(node: ASTNode, name: string): boolean {
  return node.op === "id" && node.args === name;
}
