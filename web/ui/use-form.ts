import { useState } from "react";
import { type Problems, problemsOf } from "./field-problems.ts";
import { splitList } from "./format.ts";

export interface Form<Name extends string> {
  values: Record<Name, string>;
  isEdited: boolean;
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

  return {
    values,
    isEdited: Object.entries(original).some(([name, text]) => texts[name] !== text),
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
