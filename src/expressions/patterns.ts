import type { ASTNode } from "@marcbachmann/cel-js";
import { RE2JS } from "re2js";
import { messageOf } from "../model/errors.ts";
import { ExpressionError } from "./errors.ts";
import { childrenOf, literalTextOf } from "./syntax-tree.ts";

// RE2 takes time in proportion to its input. The CEL library's own `matches` can backtrack for hours.

/** Over all the patterns of an expression. */
const MAX_SIZE = 500;

/** Compiling a Unicode class such as `\pL` takes as long as this many characters. */
const UNICODE_CLASS_SIZE = 150;
const CODE_POINTS_PER_CHARACTER = 20;

/** The compiled pattern of each call of `matches`. */
export function compilePatterns(calls: ASTNode[]): Map<ASTNode, RE2JS> {
  const patterns = new Map<ASTNode, RE2JS>();
  let size = 0;

  for (const call of calls) {
    const [, argument = call] = childrenOf(call);
    const text = literalTextOf(argument);
    if (text === null) throw new ExpressionError("A pattern must be text in quotes", argument);

    size += sizeOf(text);
    if (size > MAX_SIZE) {
      throw new ExpressionError("The patterns are too long, or repeat too much", argument);
    }
    patterns.set(call, compilePattern(text, argument));
  }
  return patterns;
}

/** At least the length of a pattern with its repeats written out, which is how RE2 compiles them. */
function sizeOf(pattern: string): number {
  let size = pattern.length + UNICODE_CLASS_SIZE * (pattern.match(/\\p/gi)?.length ?? 0);
  let copies = 1;
  for (const [, group, min, max] of pattern.matchAll(/(\))?\{(\d+)(?:,(\d*))?\}/g)) {
    const count = Math.max(1, Number(max || min));
    if (group) copies *= count;
    else size += count;
  }
  return size * copies + sizeOfCaseFolding(pattern);
}

/** To ignore case, RE2 visits each character of a range, up to the range's end. */
function sizeOfCaseFolding(pattern: string): number {
  if (!/\(\?\w*i/.test(pattern)) return 0;

  const ends = [...pattern.matchAll(/-(?:\\x\{([\da-f]+)\}|\\?(\P{ASCII}))/giu)].map(
    ([, hex, character = ""]) => (hex ? Number.parseInt(hex, 16) : (character.codePointAt(0) ?? 0)),
  );
  return ends.reduce((sum, end) => sum + end / CODE_POINTS_PER_CHARACTER, 0);
}

function compilePattern(text: string, node: ASTNode): RE2JS {
  try {
    return RE2JS.compile(text);
  } catch (error) {
    throw new ExpressionError(`The pattern is not RE2 syntax (${messageOf(error)})`, node);
  }
}
