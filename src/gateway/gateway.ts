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
import { type Configuration, configure, type GatewayOptions } from "./options.ts";
import { SourceOutcomeCounter } from "./source-outcomes.ts";
import { parseName } from "./tenants.ts";
import { type AllUseCases, portalPartOf, type UseCases, useCasesOf } from "./use-cases.ts";

export interface Gateway extends UseCases, Pick<AllUseCases, "tenants" | "keys" | "auditLog"> {
  /** The use cases of a portal, which see and change only what the tenant's would. */
  confinedTo(tenant: string): UseCases;
  /**
   * Stores the events already submitted, lets requests in flight finish, and closes the database.
   */
  close(): Promise<void>;
}

/** A gateway with the parts that only the server uses. */
export interface Runtime extends Omit<Gateway, keyof AllUseCases>, AllUseCases {
  configuration: Configuration;
  authenticator: Authenticator;
  inboundWebhooks: InboundWebhooks;
  metrics: Metrics;
  health: Health;
  actingAs(principal: Principal): AllUseCases;
  /**
   * Stops starting deliveries. A server calls this before it drains its own requests and closes.
   */
  stopClaiming(): void;
}

const MAX_CACHED_PRINCIPALS = 1000;

/** Opens the database and starts delivering, inside this process. */
export async function createGateway(options: GatewayOptions = {}): Promise<Gateway> {
  const runtime = await startRuntime(configure(options));
  const { tenants, keys, auditLog, confinedTo, close } = runtime;
  return { ...portalPartOf(runtime), tenants, keys, auditLog, confinedTo, close };
}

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
