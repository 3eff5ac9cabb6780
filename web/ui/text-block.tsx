import { Verbatim } from "./verbatim.tsx";

/** Someone else's text, verbatim. It scrolls if it is long. */
export function TextBlock({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users must be able to scroll
    <pre className="payload" tabIndex={0}>
      <Verbatim text={text} />
    </pre>
  );
}
