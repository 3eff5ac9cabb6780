/** One Ctrl-C under npm arrives twice: from the terminal, and passed on by npm. */
const DUPLICATE_SIGNAL_WINDOW_MS = 1000;

const PARENT_CHECK_MS = 250;

/** Matches an npm script or npx call that runs only this program, in the foreground. */
const OWN_SCRIPT = /^"?(reknock|node dist\/bin\.cjs)\b[^&]*$/;

/** Resolves at the first SIGTERM or SIGINT. A later one ends the process at once. */
export function waitForStopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    let firstAt: number | undefined;

    function onSignal(signal: NodeJS.Signals): void {
      firstAt ??= performance.now();
      if (performance.now() - firstAt > DUPLICATE_SIGNAL_WINDOW_MS) process.exit(1);
      resolve(signal);
    }
    process.on("SIGTERM", onSignal).on("SIGINT", onSignal);
    onNpmShellExit(() => resolve("SIGTERM"));
  });
}

/**
 * Calls `listener` when the shell that npm started this process from exits. npm passes SIGTERM only
 * to that shell, and Debian's shell exits without passing it on. The gateway would otherwise keep
 * running in the background, holding its port.
 */
function onNpmShellExit(listener: () => void): void {
  if (!OWN_SCRIPT.test(process.env.npm_lifecycle_script ?? "")) return;

  const shell = process.ppid;
  setInterval(() => process.ppid !== shell && listener(), PARENT_CHECK_MS).unref();
}
