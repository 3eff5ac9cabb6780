import { useRef } from "react";
import { useAction } from "../app/queries.ts";

/** An action that does not start again while it runs, however soon it is asked to. */
export function useSingleAction<Result>(
  act: () => Promise<Result>,
  onDone?: (result: Result) => void,
) {
  const { mutate, isPending, error, reset } = useAction(act, onDone);
  // `isPending` changes only with a later render, which a second key press can come before.
  const isRunning = useRef(false);

  function start(): void {
    if (isRunning.current) return;
    isRunning.current = true;
    mutate(undefined, {
      onSettled() {
        isRunning.current = false;
      },
    });
  }
  return { start, isPending, error, reset };
}
