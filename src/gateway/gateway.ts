import { LRUCache } from "lru-cache";
import { SILENT } from "../model/logger.ts";
import type { Principal } from "../model/principal.ts";
import { EMBEDDING_PROGRAM } from "../model/principal.ts";
import { LogLimiter } from "../telemetry/log-limiter.ts";
import { logEffects } from "../telemetry/logs.ts";
import { Metrics } from "../telemetry/metrics.ts";
import { countOutcomes } from "../telemetry/outcome-counters.ts";
import { loadTracing } from "../telemetry/tracing/load.ts";
import { startBulkWork } from "../worker/bulk-work.ts";
import { startWorker, type WorkerDependencies } from "../worker/worker.ts";
import { Authenticator } from "./authenticator.ts";
import { EventBatcher } from "./event-batcher.ts";
import { Health } from "./health.ts";
import { startHeartbeat } from "./heartbeat.ts";
import { InboundWebhooks } from "./inbound-webhooks.ts";
import { startKeyRotation } from "./key-rotation.ts";
import { openConfiguredStore, prepareEncryption, type StoreDependencies } from "./open-store.ts";
import type { Configuration } from "./options.ts";
import { SourceOutcomeCounter } from "./source-outcomes.ts";
import { parseName } from "./tenants.ts";
import { type AllUseCases, portalPartOf, type UseCases, useCasesOf } from "./use-cases.ts";

/** A running gateway, with all that its server and `createGateway` are built on. */
export interface Runtime extends AllUseCases {
  configuration: Configuration;
  authenticator: Authenticator;
  inboundWebhooks: InboundWebhooks;
  metrics: Metrics;
  health: Health;
  actingAs(principal: Principal): AllUseCases;
  confinedTo(tenant: string): UseCases;
  /**
   * Stops starting deliveries. A server calls this before it drains its own requests and closes.
   */
  stopClaiming(): void;
  close(): Promise<void>;
}

const MAX_CACHED_PRINCIPALS = 1000;

export async function startRuntime(
  configuration: Configuration,
  dependencies: StoreDependencies & WorkerDependencies = {},
): Promise<Runtime> {
  const { role, logger = SILENT } = configuration;
  const tracing = await loadTracing(logger);
  const store = await openConfiguredStore(configuration, dependencies);
  // A process is listed before its key is checked, so that the key is not switched in between.
  const stopHeartbeat = await startHeartbeat(store, configuration);
  await prepareEncryption(store, configuration).catch(async (error) => {
    await stopHeartbeat();
    await store.close();
    throw error;
  });
  const keyRotation = await startKeyRotation(store, configuration, dependencies.pollIntervalMs);

  const logLimiter = new LogLimiter(logger);
  store.onCommit((effects) => logEffects(logger, logLimiter, effects));
  const counters = countOutcomes(store, logger);
  const workerOptions = { ...configuration, logger: logLimiter.asLogger(), tracing };
  const worker = role === "api" ? null : startWorker(store, workerOptions, dependencies);
  const { acceptEvents } = worker ?? store;
  const batcher = new EventBatcher({ ...store, acceptEvents }, tracing);
  const bulkWork = startBulkWork(store, logger, dependencies.pollIntervalMs);
  const health = new Health(store, worker, role !== "worker");
  const metrics = new Metrics(store, health, dependencies.clock);
  const outcomes = new SourceOutcomeCounter(store, logger, () => metrics.countRefusal());
  const inboundWebhooks = new InboundWebhooks(store, batcher, outcomes, dependencies.clock);

  async function shutDown(): Promise<void> {
    await Promise.all([batcher.close(), worker?.stop(), bulkWork.stop(), keyRotation?.stop()]);
    await Promise.all([
      counters.close(),
      inboundWebhooks.close(),
      stopHeartbeat(),
      tracing?.close(),
    ]);
    logLimiter.flush();
    await store.close();
  }
  let closing: Promise<void> | undefined;

  const shared = { configuration, batcher, inboundWebhooks, wakeBulkWork: bulkWork.wake };
  const useCases = new LRUCache<string, AllUseCases, Principal>({
    max: MAX_CACHED_PRINCIPALS,
    memoMethod: (_key, _old, { context }) => useCasesOf(store.actingAs(context), shared),
  });
  function actingAs(principal: Principal): AllUseCases {
    const { role, actor, tenant } = principal;
    return useCases.memo(`${role} ${actor?.id} ${tenant ?? ""}`, { context: principal });
  }

  return {
    ...actingAs(EMBEDDING_PROGRAM),
    actingAs,
    confinedTo: (tenant) =>
      portalPartOf(actingAs({ ...EMBEDDING_PROGRAM, role: "portal", tenant: parseName(tenant) })),
    configuration,
    authenticator: new Authenticator(store),
    inboundWebhooks,
    metrics,
    health,
    stopClaiming: () => worker?.stopClaiming(),
    close() {
      closing ??= shutDown();
      return closing;
    },
  };
}
