import { useAction } from "../app/queries.ts";
import { Dialog } from "./dialog.tsx";
import { ErrorNotice } from "./states.tsx";

interface Props<Result> {
  label: string;
  className?: string;
  act: () => Promise<Result>;
  onDone?: (result: Result) => void;
}

/** A button that runs an action without confirmation, and shows any error in a dialog. */
export function ActionButton<Result>({ label, className, act, onDone }: Props<Result>) {
  const action = useAction(act, onDone);

  return (
    <>
      <button
        type="button"
        className={className}
        // Not `disabled`, which would drop the keyboard's focus.
        aria-disabled={action.isPending}
        onClick={() => action.isPending || action.mutate()}
      >
        {label}
      </button>
      {action.error && (
        <Dialog title="That did not work" onClose={action.reset}>
          <ErrorNotice message={action.error.message} />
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
