import { Verbatim } from "./verbatim.tsx";

/** Text that is shown, verbatim, once its title is clicked. */
export function Folded({ title, text }: { title: string; text: string }) {
  return (
    <details>
      <summary>{title}</summary>
      <pre>
        <Verbatim text={text} />
      </pre>
    </details>
  );
}
