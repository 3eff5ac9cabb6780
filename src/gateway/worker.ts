import { Dispatcher } from "../delivery/dispatcher.ts";
import type { Resolve } from "../delivery/resolver.ts";
import { Sender } from "../delivery/sender.ts";
import { SILENT } from "../model/logger.ts";
import type { Store } from "../store/store.ts";
import type { Configuration } from "./options.ts";
import { keepDrainingOutbox } from "./outbox.ts";

/** Everything that a process does in the background, unless its role is `api`. */
export interface Worker {
  isTurning(): boolean;
  stopClaiming(): void;
  /** Resolves when the requests in flight are on record. */
  stop(): Promise<void>;
}

export interface WorkerSurroundings {
  clock?: () => number;
  resolve?: Resolve;
  surveyIntervalMs?: number;
}

export function startWorker(
  store: Store,
  { allowNetwork, maxPayload, logger = SILENT }: Configuration,
  { clock, resolve, surveyIntervalMs }: WorkerSurroundings,
): Worker {
  const sender = new Sender(allowNetwork, resolve);
  const dispatcher = new Dispatcher({ store, sender, logger, clock, surveyIntervalMs });
  const stopping = new AbortController();
  const draining = keepDrainingOutbox(store, { maxPayload, logger, signal: stopping.signal });

  return {
    isTurning: () => dispatcher.isTurning,
    stopClaiming: () => dispatcher.stopClaiming(),
    async stop() {
      stopping.abort();
      await Promise.all([dispatcher.stop(), draining]);
    },
  };
}
