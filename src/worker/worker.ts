import type { Logger } from "../model/logger.ts";
import { SILENT } from "../model/logger.ts";
import type { Store } from "../operations/store.ts";
import type { Network } from "../outbound/address-guard.ts";
import type { Resolve } from "../outbound/dns.ts";
import { type AttemptTracer, Sender } from "../outbound/sender.ts";
import { raiseAlertsStep } from "./alerts.ts";
import { BackgroundLoop } from "./background-loop.ts";
import { Dispatcher } from "./dispatcher.ts";
import { drainOutboxStep } from "./outbox.ts";
import type { StuckLane } from "./quarantine.ts";
import { runReplaysStep } from "./replays.ts";
import type { RetentionOptions } from "./retention.ts";
import { retentionStep } from "./retention.ts";

/** Everything that a process does in the background, unless its role is `api`. */
export interface Worker {
  /** Why no deliveries can be made, or null. */
  problem(): string | null;
  stuckLanes(): StuckLane[];
  /** Stores events. An idle worker leases their deliveries in the same transaction. */
  acceptEvents: Store["acceptEvents"];
  stopClaiming(): void;
  /** Resolves when the requests in flight have finished and been recorded. */
  stop(): Promise<void>;
}

export interface WorkerOptions extends RetentionOptions {
  allowNetwork: Network[];
  egressProxy?: URL;
  egressProxyBypass: Network[];
  egressProxyResolves: boolean;
  maxPayload: number;
  logger?: Logger;
  tracing?: AttemptTracer | null;
}

/** What tests and the demo replace. */
export interface WorkerDependencies {
  clock?: () => number;
  resolve?: Resolve;
  /** The interval at which the dispatcher polls. Replays and alerts poll at four times this. */
  pollIntervalMs?: number;
}

export function startWorker(
  store: Store,
  options: WorkerOptions,
  { clock, resolve, pollIntervalMs }: WorkerDependencies,
): Worker {
  const { allowNetwork, maxPayload, logger = SILENT } = options;
  const { egressProxy: url, egressProxyBypass: bypass, egressProxyResolves: resolves } = options;
  const sender = new Sender(allowNetwork, {
    resolve,
    logger,
    tracing: options.tracing,
    proxy: url && { url, bypass, resolves },
  });
  const dispatcher = new Dispatcher({ store, sender, logger, clock, pollIntervalMs });

  const pollMs = pollIntervalMs && 4 * pollIntervalMs;
  const replays = new BackgroundLoop("Replaying", logger, runReplaysStep(store, pollMs, logger));
  const loops = [
    replays,
    new BackgroundLoop("Draining the outbox", logger, drainOutboxStep(store, maxPayload, logger)),
    new BackgroundLoop("Raising alerts", logger, raiseAlertsStep(store, pollMs)),
    new BackgroundLoop("Deleting old history", logger, retentionStep(store, options)),
  ];
  store.onCommit((effects) => effects.hasStartedReplay && replays.wake());

  return {
    problem: () => dispatcher.problem,
    stuckLanes: () => dispatcher.stuckLanes(),
    acceptEvents: (submissions) => dispatcher.acceptEvents(submissions),
    stopClaiming: () => dispatcher.stopClaiming(),
    async stop() {
      await Promise.all([dispatcher.stop(), ...loops.map((loop) => loop.stop())]);
    },
  };
}
