// Tells why a file that was given to `send --lines` does not seem to be JSON Lines.

const BARE_CR =
  "Its lines end with a bare carriage return (CR). Save it with LF or CRLF line ends.";
const ARRAY =
  "It seems to be one JSON array, and --lines takes one value on each line. " +
  "Convert it, as with jq -c '.[]' FILE.";
const INDENTED =
  "It seems to be JSON that spans several lines, and --lines takes one value on each. " +
  "Convert it, as with jq -c . FILE, or send it as one event with --file.";

/** What the first line shows to be wrong with the file's format. Null if it shows nothing. */
export function findFormatProblem(firstLine: Buffer): string | null {
  const text = firstLine.toString("latin1").trim();
  if (text.startsWith("[")) return /^\[.*\]\r\[/.test(text) ? BARE_CR : ARRAY;
  if (text.includes("\r")) return BARE_CR;
  return /^\{.*(?<=[{[,:])$/.test(text) ? INDENTED : null;
}
