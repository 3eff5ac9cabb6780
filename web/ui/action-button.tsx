import { useState } from "react";
import { Dialog } from "./dialog.tsx";
import { errorText } from "./error-text.ts";
import { ErrorNotice } from "./states.tsx";
import { useSingleAction } from "./use-single-action.ts";

/** A second tap or key press within this time is a slip, even if the action has ended by then. */
const REPEAT_MS = 500;

interface Props<Result> {
  label: string;
  className?: string;
  act: () => Promise<Result>;
  onDone?: (result: Result) => void;
}

/** A button that runs an action without confirmation, and shows any error in a dialog. */
export function ActionButton<Result>({ label, className, act, onDone }: Props<Result>) {
  const action = useSingleAction(act, onDone);
  const [wasJustPressed, setJustPressed] = useState(false);
  const isBusy = action.isPending || wasJustPressed;

  function press(): void {
    if (isBusy) return;
    setJustPressed(true);
    setTimeout(() => setJustPressed(false), REPEAT_MS);
    action.start();
  }

  return (
    <>
      <button
        type="button"
        className={className}
        // Not `disabled`, which would drop the keyboard's focus.
        aria-disabled={isBusy}
        onClick={press}
      >
        {label}
      </button>
      {action.error && (
        <Dialog title="That did not work" onClose={action.reset}>
          <ErrorNotice message={errorText(action.error)} />
          <footer className="row end">
            <button type="button" onClick={action.reset}>
              Close
            </button>
          </footer>
        </Dialog>
      )}
    </>
  );
}
