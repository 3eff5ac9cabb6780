import { LRUCache } from "lru-cache";
import { tenant as tenantField } from "../model/fields.ts";
import { SILENT } from "../model/logger.ts";
import type { Principal } from "../model/principal.ts";
import { OPERATOR, portalPrincipal } from "../model/principal.ts";
import { parse } from "../model/validation.ts";
import type { Store } from "../operations/store.ts";
import { LogLimiter } from "../telemetry/log-limiter.ts";
import { logEffects } from "../telemetry/logs.ts";
import { Metrics } from "../telemetry/metrics.ts";
import { countOutcomes } from "../telemetry/outcome-counters.ts";
import { startBulkWork } from "../worker/bulk-work.ts";
import { startWorker, type WorkerDependencies } from "../worker/worker.ts";
import { Deliveries } from "./deliveries.ts";
import { Destinations } from "./destinations.ts";
import { EventBatcher } from "./event-batcher.ts";
import { Events } from "./events.ts";
import { Health } from "./health.ts";
import { InboundWebhooks } from "./inbound-webhooks.ts";
import { Jobs } from "./jobs.ts";
import { Keys } from "./keys.ts";
import { openConfiguredStore, prepareEncryption, type StoreDependencies } from "./open-store.ts";
import { type Configuration, configure, type GatewayOptions } from "./options.ts";
import { PortalLinks } from "./portal-links.ts";
import { Replays } from "./replays.ts";
import { Reports } from "./reports.ts";
import { SourceOutcomeCounter } from "./source-outcomes.ts";
import { Sources } from "./sources.ts";

/** The use cases, as one principal may see and use them. */
export interface UseCases {
  destinations: Destinations;
  events: Events;
  deliveries: Deliveries;
  replays: Replays;
  reports: Reports;
}

export interface Gateway extends UseCases {
  /** The same use cases, which see and change only what the tenant's portal would. */
  confinedTo(tenant: string): UseCases;
  /**
   * Stores the events already submitted, lets requests in flight finish, and closes the database.
   */
  close(): Promise<void>;
}

/** A gateway with the parts that only the server uses. */
export interface Runtime extends Gateway {
  configuration: Configuration;
  keys: Keys;
  sources: Sources;
  inboundWebhooks: InboundWebhooks;
  portalLinks: PortalLinks;
  metrics: Metrics;
  health: Health;
  jobs: Jobs;
  actingAs(principal: Principal): UseCases;
  /**
   * Stops starting deliveries. A server calls this before it drains its own requests and closes.
   */
  stopClaiming(): void;
}

const MAX_CACHED_PRINCIPALS = 100;

/** Opens the database and starts delivering, inside this process. */
export async function createGateway(options: GatewayOptions = {}): Promise<Gateway> {
  const runtime = await startRuntime(configure(options));
  const { destinations, events, deliveries, replays, reports, confinedTo, close } = runtime;
  return { destinations, events, deliveries, replays, reports, confinedTo, close };
}

export async function startRuntime(
  configuration: Configuration,
  dependencies: StoreDependencies & WorkerDependencies = {},
): Promise<Runtime> {
  const { role, logger = SILENT } = configuration;
  const store = await openConfiguredStore(configuration, dependencies);
  await prepareEncryption(store, configuration);

  const logLimiter = new LogLimiter(logger);
  store.onCommit((effects) => logEffects(logger, logLimiter, effects));
  const counters = countOutcomes(store, logger);
  const workerOptions = { ...configuration, logger: logLimiter.asLogger() };
  const worker = role === "api" ? null : startWorker(store, workerOptions, dependencies);
  const batcher = new EventBatcher({ ...store, acceptEvents: (worker ?? store).acceptEvents });
  const bulkWork = startBulkWork(store, logger, dependencies.pollIntervalMs);
  const health = new Health(store, worker, role !== "worker");
  const metrics = new Metrics(store, health, dependencies.clock);
  const outcomes = new SourceOutcomeCounter(store, logger, () => metrics.countRefusal());
  const inboundWebhooks = new InboundWebhooks(store, batcher, outcomes, dependencies.clock);

  async function shutDown(): Promise<void> {
    await Promise.all([batcher.close(), worker?.stop(), bulkWork.stop()]);
    await Promise.all([counters.close(), inboundWebhooks.close()]);
    logLimiter.flush();
    await store.close();
  }
  let closing: Promise<void> | undefined;

  const useCases = new LRUCache<string, UseCases, Principal>({
    max: MAX_CACHED_PRINCIPALS,
    memoMethod: (_key, _old, { context }) =>
      useCasesOf(store.actingAs(context), batcher, configuration),
  });
  const actingAs = (principal: Principal) =>
    useCases.memo(`${principal.role} ${principal.tenant ?? ""}`, { context: principal });

  return {
    ...actingAs(OPERATOR),
    actingAs,
    confinedTo: (tenant) =>
      actingAs(portalPrincipal(parse(tenantField, tenant, { subject: "The tenant" }))),
    configuration,
    keys: new Keys(store),
    sources: new Sources(store, inboundWebhooks),
    inboundWebhooks,
    portalLinks: new PortalLinks(store),
    jobs: new Jobs(store, bulkWork.wakeJobs),
    metrics,
    health,
    stopClaiming: () => worker?.stopClaiming(),
    close() {
      closing ??= shutDown();
      return closing;
    },
  };
}

function useCasesOf(store: Store, batcher: EventBatcher, configuration: Configuration): UseCases {
  const events = new Events(store, batcher, configuration.maxPayload);
  return {
    destinations: new Destinations(store, events, configuration),
    events,
    deliveries: new Deliveries(store),
    replays: new Replays(store),
    reports: new Reports(store),
  };
}
