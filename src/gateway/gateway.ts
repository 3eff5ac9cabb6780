import { setTimeout as sleep } from "node:timers/promises";
import { ReknockError } from "../model/errors.ts";
import { SILENT } from "../model/logger.ts";
import type { Store } from "../store/store.ts";
import { Deliveries } from "./deliveries.ts";
import { Destinations } from "./destinations.ts";
import { Events } from "./events.ts";
import { Intake } from "./intake.ts";
import { Keys } from "./keys.ts";
import { Metrics } from "./metrics.ts";
import { logNews } from "./news-log.ts";
import { openConfiguredStore, type StoreSurroundings, unlockSecrets } from "./open-store.ts";
import { type Configuration, configure, type GatewayOptions } from "./options.ts";
import { PortalLinks } from "./portal-links.ts";
import { Reception } from "./reception.ts";
import { Replays } from "./replays.ts";
import { Reports } from "./reports.ts";
import { Sources } from "./sources.ts";
import { keepTallies } from "./tallies.ts";
import { startWorker, type Worker, type WorkerSurroundings } from "./worker.ts";

/** What an operator and a tenant's portal both use, each within what it can see. */
export interface UseCases {
  destinations: Destinations;
  events: Events;
  deliveries: Deliveries;
  replays: Replays;
  reports: Reports;
}

export interface Gateway extends UseCases {
  /** Stores what was handed over, lets requests in flight finish, and closes the database. */
  close(): Promise<void>;
}

/** A gateway with the parts that only the server uses. */
export interface Runtime extends Gateway {
  configuration: Configuration;
  keys: Keys;
  sources: Sources;
  reception: Reception;
  portalLinks: PortalLinks;
  metrics: Metrics;
  confinedTo(tenant: string): UseCases;
  /** Throws unless the database answers and, if this process sends, its dispatcher turns. */
  assertReady(): Promise<void>;
  /** The first step of `close`, for a server that has its own requests to finish meanwhile. */
  stopClaiming(): void;
}

const READY_WITHIN_MS = 3000;

/** Opens the database and starts delivering, inside this process. */
export async function createGateway(options: GatewayOptions = {}): Promise<Gateway> {
  const runtime = await startRuntime(configure(options));
  const { destinations, events, deliveries, replays, reports, close } = runtime;
  return { destinations, events, deliveries, replays, reports, close };
}

export async function startRuntime(
  configuration: Configuration,
  surroundings: StoreSurroundings & WorkerSurroundings = {},
): Promise<Runtime> {
  const { role, logger = SILENT } = configuration;
  const store = await openConfiguredStore(configuration, surroundings);
  await unlockSecrets(store, configuration);

  store.onNews((news) => logNews(logger, news));
  const tallies = keepTallies(store, logger);
  const intake = new Intake(store);
  const reception = new Reception(store, intake, logger, surroundings.clock);
  const worker = role === "api" ? null : startWorker(store, configuration, surroundings);

  async function shutDown(): Promise<void> {
    await Promise.all([intake.close(), worker?.stop()]);
    await Promise.all([tallies.close(), reception.close()]);
    await store.close();
  }
  let closing: Promise<void> | undefined;

  return {
    ...useCasesOf(store, intake, configuration),
    confinedTo: (tenant) => useCasesOf(store.confinedTo(tenant), intake, configuration),
    configuration,
    keys: new Keys(store),
    sources: new Sources(store, reception),
    reception,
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

function useCasesOf(store: Store, intake: Intake, configuration: Configuration): UseCases {
  const events = new Events(store, intake, configuration.maxPayload);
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
    sleep(READY_WITHIN_MS, null, { ref: false }),
  ]);
  if (time === null) {
    throw new ReknockError(
      "store_unavailable",
      "The database does not answer. Check that it runs.",
    );
  }
  if (worker && !worker.isTurning()) {
    const message = "Deliveries cannot be claimed or recorded. The log names the cause.";
    throw new ReknockError("store_unavailable", message);
  }
}
