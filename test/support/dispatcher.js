import { onTestFinished } from "vitest";
import { openConfiguredStore } from "../../src/gateway/open-store.ts";
import { SILENT } from "../../src/model/logger.ts";
import { Sender } from "../../src/outbound/sender.ts";
import { Dispatcher } from "../../src/worker/dispatcher.ts";
import { hangUp } from "./receiver.js";

/**
 * A dispatcher beside a gateway whose role is `api`. Like one in another process, it learns of work
 * only by polling or NOTIFY. While `sender.isShort`, its machine can make no request.
 */
export async function startDispatcher(
  { runtime, clock },
  { maxSockets = Infinity, isShort = false, pollIntervalMs = 25 } = {},
) {
  const store = await openConfiguredStore(runtime.configuration, { clock });
  const real = new Sender(runtime.configuration.allowNetwork);
  const sender = {
    maxSockets,
    isShort,
    calls: 0,
    async send(delivery) {
      sender.calls += 1;
      return sender.isShort ? null : real.send(delivery);
    },
    close: () => real.close(),
  };

  const worker = { sender, polls: 0 };
  const watched = {
    ...store,
    pollDueLanes() {
      worker.polls += 1;
      return store.pollDueLanes();
    },
  };
  const options = { store: watched, sender, logger: SILENT, clock, pollIntervalMs };
  worker.dispatcher = new Dispatcher(options);

  onTestFinished(async () => {
    hangUp();
    await worker.dispatcher.stop();
    await store.close();
  });
  return worker;
}
