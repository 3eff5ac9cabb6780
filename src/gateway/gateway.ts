import { setTimeout as sleep } from "node:timers/promises";
import { ReknockError } from "../model/errors.ts";
import { SILENT } from "../model/logger.ts";
import { openStore, type Store } from "../store/store.ts";
import { Deliveries } from "./deliveries.ts";
import { Destinations } from "./destinations.ts";
import { Events } from "./events.ts";
import { Intake } from "./intake.ts";
import { Keys } from "./keys.ts";
import { type Configuration, configure, type GatewayOptions } from "./options.ts";
import { startWorker, type Worker, type WorkerSurroundings } from "./worker.ts";

export interface Gateway {
  destinations: Destinations;
  events: Events;
  deliveries: Deliveries;
  /** Stores what was handed over, lets requests in flight finish, and closes the database. */
  close(): Promise<void>;
}

/** A gateway with the parts that only the server and the command line use. */
export interface Runtime extends Gateway {
  configuration: Configuration;
  keys: Keys;
  /** Throws unless the database answers and, if this process sends, its dispatcher turns. */
  assertReady(): Promise<void>;
  /** The first step of `close`, for a server that has its own requests to finish meanwhile. */
  stopClaiming(): void;
}

/** What a caller inside this package may change, beyond the configuration. */
export interface Surroundings extends WorkerSurroundings {
  mustExist?: boolean;
}

const READY_WITHIN_MS = 3000;

/** Opens the database and starts delivering, inside this process. */
export async function createGateway(options: GatewayOptions = {}): Promise<Gateway> {
  const { destinations, events, deliveries, close } = await startRuntime(configure(options));
  return { destinations, events, deliveries, close };
}

export async function startRuntime(
  configuration: Configuration,
  surroundings: Surroundings = {},
): Promise<Runtime> {
  const { mustExist, clock } = surroundings;
  const { database, destinationDefaults: defaults, minFreeDisk, logger = SILENT } = configuration;
  const store = await openStore({
    database,
    defaults,
    minFreeDiskBytes: minFreeDisk,
    mustExist,
    clock,
  });
  store.onTransition(({ destinationId, type, message }) => {
    const level = type === "breaker-opened" || type === "disabled" ? "warn" : "info";
    logger[level]({ destinationId, transition: type }, message);
  });

  const worker =
    configuration.role === "api" ? null : startWorker(store, configuration, surroundings);
  const intake = new Intake(store);
  const events = new Events(store, intake, configuration.maxPayload);

  async function shutDown(): Promise<void> {
    await Promise.all([intake.close(), worker?.stop()]);
    await store.close();
  }
  let closing: Promise<void> | undefined;

  return {
    configuration,
    destinations: new Destinations(store, events, configuration),
    events,
    deliveries: new Deliveries(store),
    keys: new Keys(store),
    assertReady: () => assertReady(store, worker),
    stopClaiming: () => worker?.stopClaiming(),
    close() {
      closing ??= shutDown();
      return closing;
    },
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
