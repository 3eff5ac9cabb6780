import { useRef, useState } from "react";

const CONFIRM_MS = 1500;

export function Copyable({ text }: { text: string }) {
  const [isCopied, setCopied] = useState(false);
  const code = useRef<HTMLElement>(null);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), CONFIRM_MS);
    } catch {
      // Plain HTTP and most frames have no clipboard API, so select the text for Ctrl-C.
      if (code.current) getSelection()?.selectAllChildren(code.current);
    }
  }

  return (
    <span className="copyable">
      <code ref={code}>{text}</code>
      <button type="button" className="quiet" aria-live="polite" onClick={copy}>
        {isCopied ? "Copied" : "Copy"}
      </button>
    </span>
  );
}
