import { Verbatim } from "../ui/verbatim.tsx";

const CHARACTERS_AROUND = 40;

/** The part of an expression that an error names by line and column, with that place marked. */
export function ErrorPosition({ source, error }: { source: string; error: string }) {
  const [, lineNumber, column] = /at line (\d+), column (\d+)\.$/.exec(error) ?? [];
  const line = source.split("\n")[Number(lineNumber) - 1];
  if (line === undefined) return null;

  const start = Number(column) - 1;
  const [marked = ""] = /^(\w+|.)/u.exec(line.slice(start)) ?? [];
  const end = start + marked.length;
  return (
    <pre>
      {start > CHARACTERS_AROUND && "…"}
      <Verbatim text={line.slice(Math.max(0, start - CHARACTERS_AROUND), start)} />
      <mark>
        <Verbatim text={marked || "\u00a0"} />
      </mark>
      <Verbatim text={line.slice(end, end + CHARACTERS_AROUND)} />
      {line.length > end + CHARACTERS_AROUND && "…"}
    </pre>
  );
}
