/** A string (perhaps truncated), an empty container, punctuation, or a literal such as a number. */
const TOKEN = /"(?:[^"\\]|\\.)*"?|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/gs;

/** Without a limit, a payload of nothing but brackets would grow with the square of its size. */
const MAX_INDENT_DEPTH = 20;

/**
 * Changes only the space between tokens. Parsing and printing would round long numbers, rewrite
 * `1.10` and escapes, reorder numeric keys and drop repeated ones.
 */
export function indentJson(json: string): string {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(Math.max(depth, 0), MAX_INDENT_DEPTH))}`;

  function space(token: string): string {
    switch (token) {
      case "{":
      case "[":
        depth += 1;
        return token + newLine();
      case "}":
      case "]":
        depth -= 1;
        return newLine() + token;
      case ",":
        return token + newLine();
      case ":":
        return ": ";
      default:
        return token;
    }
  }
  return (json.match(TOKEN) ?? []).map(space).join("");
}
