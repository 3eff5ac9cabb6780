import { useEffect, useId, useSyncExternalStore } from "react";
import { flushSync } from "react-dom";

/** The open question of whether to leave a form, with what each answer does. */
interface Question {
  leave: () => void;
  stay?: () => void;
}

const editedForms = new Set<string>();
const listeners = new Set<() => void>();
let question: Question | null = null;

/** Runs `leave` at once if no form has unsaved edits, and otherwise asks first. */
export function confirmLeaving(leave: () => void, stay?: () => void): void {
  if (editedForms.size === 0) leave();
  else setQuestion({ leave, stay });
}

export function answerQuestion(answer: keyof Question): void {
  const act = question?.[answer];
  // Close the question first. A dialog beneath it cannot hand the focus back while it is open.
  flushSync(() => setQuestion(null));
  act?.();
}

export function useIsAsking(): boolean {
  return useSyncExternalStore(subscribe, () => question !== null);
}

/**
 * While `isEdited`, makes the app and the browser ask before the form is left. Returns a function to
 * call once the edits are saved.
 */
export function useUnsavedEdits(isEdited: boolean): () => void {
  const id = useId();

  useEffect(() => {
    if (!isEdited) return;
    const ask = (event: Event) => editedForms.has(id) && event.preventDefault();
    editedForms.add(id);
    addEventListener("beforeunload", ask);

    return () => {
      editedForms.delete(id);
      removeEventListener("beforeunload", ask);
      setQuestion(null);
    };
  }, [id, isEdited]);

  return () => {
    editedForms.delete(id);
    answerQuestion("leave");
  };
}

function setQuestion(next: Question | null): void {
  question = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
