import { useState } from "react";
import { type Problems, problemsOf } from "./field-problems.ts";
import { splitList } from "./format.ts";

export interface Form<Name extends string> {
  values: Record<Name, string>;
  isEdited: boolean;
  /** Lays the edited fields over newer values, so that a save keeps what was changed elsewhere. */
  editsOver: (current: Record<Name, string>) => Record<Name, string>;
  problems: Problems;
  /** The props of a field. */
  bind: (name: Name) => {
    label: string;
    value: string;
    problem: string | undefined;
    onChange: (value: string) => void;
  };
  /** Shows a refusal beside the fields that it names. Returns whether it named any. */
  showProblems: (error: unknown) => boolean;
}

/** Holds a form's texts and their problems. Name each field by its path in the request. */
export function useForm<Name extends string>(
  labels: Record<Name, string>,
  initial: Record<NoInfer<Name>, string>,
): Form<Name> {
  const [original] = useState(initial);
  const [values, setValues] = useState(initial);
  const [problems, setProblems] = useState<Problems>({});
  const texts: Record<string, string> = values;
  const edits = Object.entries<string>(original)
    .filter(([name, text]) => texts[name] !== text)
    .map(([name]) => [name, texts[name]]);

  return {
    values,
    isEdited: edits.length > 0,
    editsOver: (current) => ({ ...current, ...Object.fromEntries(edits) }),
    problems,
    bind: (name) => ({
      label: labels[name],
      value: values[name],
      problem: problems[name],
      onChange(value) {
        setValues((before) => ({ ...before, [name]: value }));
        setProblems(({ [name]: _corrected, ...others }) => others);
      },
    }),
    showProblems(error) {
      const found = problemsOf(error, labels, (name) => splitList(texts[name] ?? ""));
      setProblems(found);
      return Object.keys(found).length > 0;
    },
  };
}
