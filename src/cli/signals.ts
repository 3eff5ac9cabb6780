/** One Ctrl-C under npm arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 1000;

/** Resolves at the first SIGTERM or SIGINT. A later one ends the process at once. */
export function stopRequested(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    let firstAt: number | undefined;

    function onSignal(signal: NodeJS.Signals): void {
      firstAt ??= performance.now();
      if (performance.now() - firstAt > ECHO_MS) process.exit(1);
      resolve(signal);
    }
    process.on("SIGTERM", onSignal).on("SIGINT", onSignal);
  });
}
