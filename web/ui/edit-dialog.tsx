import type { ComponentProps } from "react";
import { flushSync } from "react-dom";
import { confirmLeaving, useUnsavedEdits } from "../app/unsaved-edits.ts";
import { FormDialog } from "./dialog.tsx";
import type { Form } from "./use-form.ts";

type Props<Result> = ComponentProps<typeof FormDialog<Result>> & {
  form: Pick<Form<string>, "isEdited" | "showProblems">;
};

/** A `FormDialog` that shows each refusal beside its field, and asks before it drops edits. */
export function EditDialog<Result>({ form, submit, onDone, onClose, ...dialog }: Props<Result>) {
  const markSaved = useUnsavedEdits(form.isEdited);

  /** Null if a field was refused. */
  async function save(): Promise<{ result: Result } | null> {
    try {
      return { result: await submit() };
    } catch (error) {
      if (!flushSync(() => form.showProblems(error))) throw error;
      document.querySelector<HTMLElement>('dialog [aria-invalid="true"]')?.focus();
      return null;
    }
  }

  function finish(saved: { result: Result } | null): void {
    if (!saved) return;
    markSaved();
    (onDone ?? onClose)(saved.result);
  }

  return (
    <FormDialog {...dialog} submit={save} onDone={finish} onClose={() => confirmLeaving(onClose)} />
  );
}
