import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { createReceiver, memoryStore } from "../../../src/receiver/index.ts";
import { launch } from "../../support/program.js";
import { readResponse, SECRET, signed } from "./sender.js";

/**
 * A receiver that records the events that reach its handler and the errors that reach `onError`.
 */
export function newConsumer({ handle = () => {}, ...options } = {}) {
  const events = [];
  const errors = [];
  const receiver = createReceiver({
    secret: SECRET,
    store: memoryStore(),
    onError: (error) => errors.push(error),
    handle(event, transaction) {
      events.push(event);
      return handle(event, transaction);
    },
    ...options,
  });

  const request = (init) => readResponse(receiver.fetch(new Request("http://127.0.0.1/", init)));
  return { receiver, events, errors, request, send: (message) => request(signed(message)) };
}

/** Holds a handler that awaits `pass()` until the test calls `open()`. */
export function newGate() {
  const gate = {};
  const opened = new Promise((resolve) => Object.assign(gate, { open: resolve }));
  gate.reached = new Promise((resolve) => {
    gate.pass = () => {
      resolve();
      return opened;
    };
  });
  onTestFinished(() => gate.open());
  return gate;
}

export async function serve(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

/** Runs a consumer, given by its path in the repository, as a process of its own. */
export async function startScript(path, env = {}) {
  const script = fileURLToPath(new URL(`../../../${path}`, import.meta.url));

  // Passed as the wrapper, the script runs in place of the CLI, and ignores the later arguments.
  const program = launch([], {
    wrapper: [process.execPath, script],
    env: { WEBHOOK_SECRET: SECRET, PORT: "0", ...env },
  });
  onTestFinished(() => program.stop());

  const [, url] = await program.printed(/Listening at (\S+)\n/);
  return { program, url };
}
