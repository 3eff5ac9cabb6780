import { type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import { useAction } from "../app/queries.ts";
import { ErrorNotice } from "./states.tsx";

export interface Closable {
  onClose: () => void;
}

/** A modal dialog, open while it is rendered. The browser traps focus and handles Escape. */
export function Dialog({
  title,
  onClose,
  children,
}: Closable & { title: string; children: ReactNode }) {
  const titleId = useId();
  const dialog = useRef<HTMLDialogElement>(null);

  // Close the dialog before React removes it, so that the browser restores the previous focus.
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onCancel={onClose}>
      <div className="stack">
        <h2 id={titleId}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

interface FormDialogProps<Result> extends Closable {
  title: string;
  /** The label of the submit button. */
  verb: string;
  isDangerous?: boolean;
  isReady?: boolean;
  submit: () => Promise<Result>;
  /** Called when `submit` succeeds. Default: `onClose`. */
  onDone?: (result: Result) => void;
  children: ReactNode;
}

export function FormDialog<Result>(props: FormDialogProps<Result>) {
  const { title, verb, isDangerous, isReady = true, submit, onClose, onDone, children } = props;
  const action = useAction(submit, onDone ?? onClose);

  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          action.mutate();
        }}
      >
        {children}
        <ErrorNotice message={action.error?.message} />
        <footer className="row end">
          <button type="button" onClick={onClose}>
            Close
          </button>
          <button
            type="submit"
            className={isDangerous ? "danger" : "primary"}
            disabled={!isReady || action.isPending}
          >
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

interface DialogButtonProps {
  label: string;
  className?: string;
  children: (close: () => void) => ReactNode;
}

/** A button, and the dialog that it opens. */
export function DialogButton({ label, className, children }: DialogButtonProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" className={className} onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && children(() => setOpen(false))}
    </>
  );
}
