import { type ReactNode, useId } from "react";
import { splitList } from "./format.ts";

interface Props {
  label: string;
  /** What to show for each value. */
  choices: Map<string, ReactNode>;
  /** The values that are ticked, with commas between them. Others in it are kept as they are. */
  value: string;
  problem?: string;
  onChange: (value: string) => void;
}

export function CheckboxList({ label, choices, value, problem, onChange }: Props) {
  const problemId = useId();
  const ticked = splitList(value);

  function toggle(choice: string): void {
    const others = ticked.filter((other) => other !== choice);
    onChange((ticked.includes(choice) ? others : [...ticked, choice]).join(", "));
  }

  return (
    <fieldset className="choices" aria-describedby={problem && problemId}>
      <legend>{label}</legend>
      <ul>
        {[...choices].map(([choice, content]) => (
          <li key={choice}>
            <label>
              <input
                type="checkbox"
                aria-invalid={Boolean(problem)}
                checked={ticked.includes(choice)}
                onChange={() => toggle(choice)}
              />
              {content}
            </label>
          </li>
        ))}
      </ul>
      {problem && (
        <small id={problemId} className="wrong" role="alert">
          {problem}
        </small>
      )}
    </fieldset>
  );
}
