import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { ReknockError } from "../model/errors.ts";
import { tenant as tenantField } from "../model/fields.ts";
import { SILENT } from "../model/logger.ts";
import type { Principal } from "../model/principal.ts";
import { OPERATOR, portalPrincipal } from "../model/principal.ts";
import { parse } from "../model/validation.ts";
import type { Store } from "../operations/store.ts";
import { logEffects } from "../telemetry/logs.ts";
import { Metrics } from "../telemetry/metrics.ts";
import { countOutcomes } from "../telemetry/outcome-counters.ts";
import { startWorker, type Worker, type WorkerDependencies } from "../worker/worker.ts";
import { Deliveries } from "./deliveries.ts";
import { Destinations } from "./destinations.ts";
import { EventBatcher } from "./event-batcher.ts";
import { Events } from "./events.ts";
import { InboundWebhooks } from "./inbound-webhooks.ts";
import { Keys } from "./keys.ts";
import { openConfiguredStore, prepareEncryption, type StoreDependencies } from "./open-store.ts";
import { type Configuration, configure, type GatewayOptions } from "./options.ts";
import { PortalLinks } from "./portal-links.ts";
import { Replays } from "./replays.ts";
import { Reports } from "./reports.ts";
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
  actingAs(principal: Principal): UseCases;
  /** Throws unless the database answers and, if this process sends, its dispatcher is running. */
  assertReady(): Promise<void>;
  /**
   * Stops starting deliveries. A server calls this before it drains its own requests and closes.
   */
  stopClaiming(): void;
}

const READY_TIMEOUT_MS = 3000;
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

  store.onCommit((effects) => logEffects(logger, effects));
  const counters = countOutcomes(store, logger);
  const batcher = new EventBatcher(store);
  const inboundWebhooks = new InboundWebhooks(store, batcher, logger, dependencies.clock);
  const worker = role === "api" ? null : startWorker(store, configuration, dependencies);

  async function shutDown(): Promise<void> {
    await Promise.all([batcher.close(), worker?.stop()]);
    await Promise.all([counters.close(), inboundWebhooks.close()]);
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
    metrics: new Metrics(store),
    assertReady: () => assertReady(store, worker),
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

async function assertReady(store: Store, worker: Worker | null): Promise<void> {
  const time = await Promise.race([
    store.currentTime(),
    sleep(READY_TIMEOUT_MS, null, { ref: false }),
  ]);
  if (time === null) {
    throw new ReknockError(
      "store_unavailable",
      "The database does not answer. Check that it runs.",
    );
  }
  if (worker && !worker.isDispatching()) {
    const message = "Deliveries cannot be claimed or recorded. The log names the cause.";
    throw new ReknockError("store_unavailable", message);
  }
}
