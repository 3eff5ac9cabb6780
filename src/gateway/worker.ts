import { Chore } from "../delivery/chore.ts";
import { Dispatcher } from "../delivery/dispatcher.ts";
import type { Resolve } from "../delivery/resolver.ts";
import { Sender } from "../delivery/sender.ts";
import { SILENT } from "../model/logger.ts";
import type { Store } from "../store/store.ts";
import { alertRaising } from "./chores/alerts.ts";
import { outboxDraining } from "./chores/outbox.ts";
import { replaying } from "./chores/replays.ts";
import { retaining } from "./chores/retention.ts";
import type { Configuration } from "./options.ts";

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
  /** Replaces the interval at which each loop looks for work. */
  surveyIntervalMs?: number;
}

export function startWorker(
  store: Store,
  configuration: Configuration,
  { clock, resolve, surveyIntervalMs }: WorkerSurroundings,
): Worker {
  const { allowNetwork, maxPayload, logger = SILENT } = configuration;
  const sender = new Sender(allowNetwork, resolve);
  const dispatcher = new Dispatcher({ store, sender, logger, clock, surveyIntervalMs });

  const pollMs = surveyIntervalMs && 4 * surveyIntervalMs;
  const replays = new Chore("Replaying", logger, replaying(store, pollMs));
  const chores = [
    replays,
    new Chore("Draining the outbox", logger, outboxDraining(store, maxPayload, logger)),
    new Chore("Raising alerts", logger, alertRaising(store, pollMs)),
    new Chore("Deleting old history", logger, retaining(store, configuration)),
  ];
  store.onNews((news) => news.hasStartedReplay && replays.wake());

  return {
    isTurning: () => dispatcher.isTurning,
    stopClaiming: () => dispatcher.stopClaiming(),
    async stop() {
      await Promise.all([dispatcher.stop(), ...chores.map((chore) => chore.stop())]);
    },
  };
}
