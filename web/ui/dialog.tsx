import {
  type ComponentProps,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { errorText } from "./error-text.ts";
import { ErrorNotice } from "./states.tsx";
import { useSingleAction } from "./use-single-action.ts";

export interface Closable {
  onClose: () => void;
}

/** A modal dialog, open while it is rendered. The browser traps focus. Escape calls `onClose`. */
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
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onCancel={(event) => {
        // React passes the event of a nested dialog up to this one.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        onClose();
      }}
      // A browser closes a dialog at the second Escape, even if the event was prevented.
      onClose={() => dialog.current?.open === false && dialog.current.showModal()}
    >
      <div className="stack">
        <h2 id={titleId}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

/** A dialog that only informs, and so has one button. */
export function MessageDialog({ children, ...props }: ComponentProps<typeof Dialog>) {
  return (
    <Dialog {...props}>
      {children}
      <footer className="row end">
        <button type="button" onClick={props.onClose}>
          Close
        </button>
      </footer>
    </Dialog>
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
  const action = useSingleAction(submit, onDone ?? onClose);

  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          action.start();
        }}
      >
        {children}
        <ErrorNotice message={errorText(action.error)} />
        <footer className="row end">
          <button type="button" onClick={onClose}>
            Close
          </button>
          <button
            type="submit"
            className={isDangerous ? "danger" : "primary"}
            disabled={!isReady}
            // Not `disabled`, which would drop the keyboard's focus.
            aria-disabled={action.isPending}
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
  const dialog = useDialog<object>();
  return (
    <>
      <button type="button" className={className} onClick={() => dialog.open({})}>
        {label}
      </button>
      {dialog.subject && children(dialog.close)}
    </>
  );
}

/**
 * Holds what a dialog was opened for, as it was at the click. The page goes on refreshing behind the
 * dialog, and must not change what the dialog acts on.
 */
export function useDialog<Subject extends object>() {
  const [subject, open] = useState<Subject | null>(null);
  // An action that ends after its dialog was closed must not close a later one.
  const close = () => open((current) => (current === subject ? null : current));
  return { subject, open, close };
}
