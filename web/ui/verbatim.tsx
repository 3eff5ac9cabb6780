import "./verbatim.css";

/** Controls but tab and line ends, and characters that are invisible or reorder their neighbours. */
const HIDDEN = /((?:[^\P{Cc}\t\n\r]|\r(?!\n)|[\p{Cf}\p{Zl}\p{Zp}])+)/u;

/** Someone else's text, with each character that a browser would hide or obey shown by its code. */
export function Verbatim({ text }: { text: string }) {
  // `split` puts the runs of hidden characters at the odd indexes.
  return text.split(HIDDEN).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity but their place
      <span key={index} className="code-point" title="Invisible characters">
        {Array.from(part, codePointOf).join(" ")}
      </span>
    ),
  );
}

function codePointOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}
