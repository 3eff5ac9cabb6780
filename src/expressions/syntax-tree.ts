import type { ASTNode } from "@marcbachmann/cel-js";

/** The name of the function or operator that a node applies. */
export function nameOf(node: ASTNode): string {
  return node.op === "call" || node.op === "rcall" ? node.args[0] : node.op;
}

/** The nodes directly below a node, in the order of the text. A method's receiver is the first. */
export function childrenOf(node: ASTNode): ASTNode[] {
  switch (node.op) {
    case "value":
    case "id":
      return [];
    case ".":
    case ".?":
      return [node.args[0]];
    case "!_":
    case "-_":
      return [node.args];
    case "call":
      return node.args[1];
    case "rcall":
      return [node.args[1], ...node.args[2]];
    case "map":
      return node.args.flat();
    default:
      return node.args;
  }
}

/** The text of a string literal. Null for any other node. */
export function literalTextOf(node: ASTNode | undefined): string | null {
  return node?.op === "value" && typeof node.args === "string" ? node.args : null;
}
