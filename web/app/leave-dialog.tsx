import { Dialog } from "../ui/dialog.tsx";
import { answerQuestion, useIsAsking } from "./unsaved-edits.ts";

/** Asks before a form with unsaved edits is left. */
export function LeaveDialog() {
  if (!useIsAsking()) return null;

  const stay = () => answerQuestion("stay");
  return (
    <Dialog title="Discard your changes?" onClose={stay}>
      <p>What you changed in this form has not been saved.</p>
      <footer className="row end">
        <button type="button" onClick={stay}>
          Keep editing
        </button>
        <button type="button" className="danger" onClick={() => answerQuestion("leave")}>
          Discard changes
        </button>
      </footer>
    </Dialog>
  );
}
