import { useState } from "react";

/** Holds a form's text values. `bind(name)` returns the `value` and `onChange` props of a field. */
export function useDraft<Name extends string>(initial: Record<Name, string>) {
  const [draft, setDraft] = useState(initial);
  const bind = (name: Name) => ({
    value: draft[name],
    onChange: (value: string) => setDraft((before) => ({ ...before, [name]: value })),
  });
  return [draft, bind] as const;
}
