import { getDelivery, listDeliveries } from "./deliveries.ts";
import {
  createDestination,
  findDestination,
  listDestinations,
  listTransitions,
  updateDestination,
} from "./destinations.ts";
import { getEvent, getPayload, listEvents } from "./events.ts";
import { createFirstKey, createKey, findKeyScope, listKeys, revokeKey } from "./keys.ts";
import { drainOutbox, peekOutbox } from "./outbox.ts";
import { acceptEvents } from "./queue/accept.ts";
import { cancelDelivery } from "./queue/cancel.ts";
import { deleteDestination, pauseDestination, resumeDestination } from "./queue/lane-status.ts";
import { replayDelivery, routeEvent } from "./queue/restart.ts";
import { surveyLanes } from "./queue/survey.ts";
import { sweepLane } from "./queue/sweep.ts";
import { takeTurn } from "./queue/turn.ts";
import type { Session } from "./session.ts";

/** Everything that a store can do, by the kind of connection that it needs. */
export const OPERATIONS = {
  /** Durable before they answer. */
  write: {
    acceptEvents,
    drainOutbox,
    takeTurn,
    sweepLane,
    createDestination,
    updateDestination,
    deleteDestination,
    pauseDestination,
    resumeDestination,
    replayDelivery,
    cancelDelivery,
    routeEvent,
    createKey,
    createFirstKey,
    revokeKey,
  },

  /** Quick reads that must never queue behind a slow one. */
  lookup: {
    findKeyScope,
    currentTime: async (session: Session) => session.now,
  },

  /** Reads that workers repeat to find work. */
  poll: {
    surveyLanes,
    peekOutbox,
  },

  /** Reads that may be slow, and so must never hold up a write. */
  browse: {
    findDestination,
    listDestinations,
    listTransitions,
    getEvent,
    getPayload,
    listEvents,
    getDelivery,
    listDeliveries,
    listKeys,
  },
};

export type Mode = keyof typeof OPERATIONS;

/** A call to an operation, as plain data. */
export interface Call {
  mode: Mode;
  name: string;
  args: unknown[];
  /** Replaces the database's clock. */
  now?: number;
}

export function perform(session: Session, { mode, name, args }: Call): Promise<unknown> {
  // `Store` has already matched the arguments to the name.
  const operation = Reflect.get(OPERATIONS[mode], name) as (...all: unknown[]) => Promise<unknown>;
  return operation(session, ...args);
}
