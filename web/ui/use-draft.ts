import { useState } from "react";

/** A form's texts, and a function that gives a field the props for one of them. */
export function useDraft<Name extends string>(initial: Record<Name, string>) {
  const [draft, setDraft] = useState(initial);
  const bind = (name: Name) => ({
    value: draft[name],
    onChange: (value: string) => setDraft((before) => ({ ...before, [name]: value })),
  });
  return [draft, bind] as const;
}
