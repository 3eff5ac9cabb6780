import { onTestFinished } from "vitest";

/** Starts a process again whenever it dies. `running` is the current one, once it is ready. */
export function supervise(start) {
  const supervised = { exits: [], running: launch(), kill };

  async function launch() {
    const started = await start();

    // These hooks run in reverse order, so this one runs before the hook that stops the process.
    let shouldRestart = true;
    onTestFinished(() => {
      shouldRestart = false;
    });

    started.program.exited.then((cause) => {
      if (!shouldRestart) return;
      supervised.exits.push(cause);
      supervised.running = launch();
    });
    return started;
  }

  async function kill() {
    const { program } = await supervised.running;
    await program.stop("SIGKILL");
  }

  return supervised;
}
