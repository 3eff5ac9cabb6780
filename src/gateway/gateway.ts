import { Dispatcher } from "../delivery/dispatcher.ts";
import type { Resolve } from "../delivery/resolver.ts";
import { Sender } from "../delivery/sender.ts";
import { ReknockError } from "../model/errors.ts";
import { SILENT } from "../model/logger.ts";
import { openStore } from "../store/store.ts";
import { Deliveries } from "./deliveries.ts";
import { Destinations } from "./destinations.ts";
import { Events } from "./events.ts";
import { Intake } from "./intake.ts";
import { Keys } from "./keys.ts";
import { type Configuration, configure, type GatewayOptions } from "./options.ts";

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
export interface Surroundings {
  mustExist?: boolean;
  clock?: () => number;
  resolve?: Resolve;
  surveyIntervalMs?: number;
}

/** Opens the database and starts delivering, inside this process. */
export async function createGateway(options: GatewayOptions = {}): Promise<Gateway> {
  const { destinations, events, deliveries, close } = await startRuntime(configure(options));
  return { destinations, events, deliveries, close };
}

export async function startRuntime(
  configuration: Configuration,
  { mustExist, clock, resolve, surveyIntervalMs }: Surroundings = {},
): Promise<Runtime> {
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

  const sender = new Sender(configuration.allowNetwork, resolve);
  const dispatcher =
    configuration.role === "api"
      ? null
      : new Dispatcher({ store, sender, logger, clock, surveyIntervalMs });
  const intake = new Intake(store);
  const events = new Events(store, intake, configuration.maxPayload);

  async function shutDown(): Promise<void> {
    await Promise.all([intake.close(), dispatcher?.stop()]);
    await store.close();
  }
  let closing: Promise<void> | undefined;

  return {
    configuration,
    destinations: new Destinations(store, events, configuration),
    events,
    deliveries: new Deliveries(store),
    keys: new Keys(store),
    async assertReady() {
      await store.currentTime();
      if (dispatcher && !dispatcher.isTurning) {
        const message = "Deliveries cannot be claimed or recorded. The log names the cause.";
        throw new ReknockError("store_unavailable", message);
      }
    },
    stopClaiming: () => dispatcher?.stopClaiming(),
    close() {
      closing ??= shutDown();
      return closing;
    },
  };
}
