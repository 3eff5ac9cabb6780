import { type ComponentProps, useRef, useState } from "react";
import { quote } from "../../src/model/errors.ts";
import { LinesField } from "../ui/fields.tsx";

const MAX_FILE_BYTES = 1024 * 1024;

/** PEM text, pasted or read from a file. */
export function PemField({ problem, onChange, ...field }: ComponentProps<typeof LinesField>) {
  const chooser = useRef<HTMLInputElement>(null);
  const [fileProblem, setFileProblem] = useState<string>();

  function change(text: string): void {
    setFileProblem(undefined);
    onChange(text);
  }

  async function read(input: HTMLInputElement): Promise<void> {
    const [file] = input.files ?? [];
    if (!file) return;
    // Without this, choosing the same file again would raise no event.
    input.value = "";

    const text = file.size <= MAX_FILE_BYTES ? await file.text().catch(() => "") : "";
    if (text.includes("-----BEGIN ")) return change(text);
    setFileProblem(`${quote(file.name)} is not a PEM file. Choose one that has -----BEGIN in it.`);
  }

  return (
    <div className="pem-field">
      <LinesField {...field} problem={fileProblem ?? problem} onChange={change} />
      <button
        type="button"
        aria-label={`Choose a file: ${field.label}`}
        onClick={() => chooser.current?.click()}
      >
        Choose a file
      </button>
      <input ref={chooser} type="file" hidden onChange={(event) => read(event.currentTarget)} />
    </div>
  );
}
