import { hasAlertsDue, raiseAlerts } from "./alerts/raise.ts";
import { getDelivery, listDeliveries } from "./deliveries.ts";
import {
  createDestination,
  findDestination,
  listDestinations,
  listTransitions,
  updateDestination,
} from "./destinations.ts";
import {
  checkEncryptionKey,
  findPlainHeaders,
  noteAllSealed,
  sealHeaders,
  sealSecrets,
} from "./encryption.ts";
import type { Committed } from "./engine.ts";
import { getEvent, getPayload, listEvents } from "./events.ts";
import { findPurgeable, purgeEvents, weighEvents } from "./history/purge.ts";
import {
  deleteExpired,
  deleteOldRecords,
  findExpired,
  hasOldRecords,
} from "./history/retention.ts";
import { createFirstKey, createKey, findKeyScope, listKeys, revokeKey } from "./keys.ts";
import { countMatches, earlierMatches, summariseDeadLetters } from "./matches.ts";
import { noNews } from "./news.ts";
import { drainOutbox, peekOutbox } from "./outbox.ts";
import {
  createPortalLink,
  deletePortalLink,
  findPortalLink,
  listPortalLinks,
} from "./portal-links.ts";
import { acceptEvents } from "./queue/accept.ts";
import { cancelDeliveries, cancelDelivery } from "./queue/cancel.ts";
import { deleteDestination, pauseDestination, resumeDestination } from "./queue/lane-status.ts";
import { replayDelivery } from "./queue/restart.ts";
import { retryDelivery, retryDestination } from "./queue/retry-now.ts";
import { routeEvent } from "./queue/route-event.ts";
import { surveyLanes } from "./queue/survey.ts";
import { sweepLane } from "./queue/sweep.ts";
import { takeTurn } from "./queue/turn.ts";
import { cancelReplay, createReplay, getReplay, listReplays } from "./replays/replays.ts";
import { nextReplay, planStep, takeStep } from "./replays/steps.ts";
import { addCounts, readCounts } from "./reports/counts.ts";
import { reportLane } from "./reports/lane-report.ts";
import { readStatus } from "./reports/status.ts";
import type { Session } from "./session.ts";
import {
  countRefusals,
  createSource,
  deleteSource,
  findSources,
  listSources,
  updateSource,
} from "./sources.ts";

/** Everything that a store can do, by the kind of connection that it needs. */
export const OPERATIONS = {
  /** Durable before they answer. */
  write: {
    acceptEvents,
    drainOutbox,
    routeEvent,
    takeTurn,
    sweepLane,

    createDestination,
    updateDestination,
    deleteDestination,
    pauseDestination,
    resumeDestination,
    retryDestination,

    replayDelivery,
    retryDelivery,
    cancelDelivery,
    cancelDeliveries,

    createReplay,
    takeStep,
    cancelReplay,

    createSource,
    updateSource,
    deleteSource,
    countRefusals,

    raiseAlerts,
    addCounts,
    deleteExpired,
    deleteOldRecords,
    purgeEvents,

    createKey,
    createFirstKey,
    revokeKey,
    createPortalLink,
    deletePortalLink,
    sealSecrets,
    sealHeaders,
    noteAllSealed,
  },

  /** Quick reads that must never queue behind a slow one. */
  lookup: {
    findKeyScope,
    findPortalLink,
    findSources,
    checkEncryptionKey,
    currentTime: async (session: Session) => session.now,
  },

  /** Reads that workers repeat to find work. */
  poll: {
    surveyLanes,
    peekOutbox,
    nextReplay,
    hasAlertsDue,
  },

  /** Reads that may be slow, and so must never hold up a write. */
  browse: {
    findDestination,
    listDestinations,
    listTransitions,
    reportLane,

    getEvent,
    getPayload,
    listEvents,
    getDelivery,
    listDeliveries,
    summariseDeadLetters,
    countMatches,
    earlierMatches,

    getReplay,
    listReplays,
    planStep,

    readStatus,
    readCounts,
    findExpired,
    hasOldRecords,
    findPurgeable,
    weighEvents,
    findPlainHeaders,

    listSources,
    listKeys,
    listPortalLinks,
  },
};

export type Mode = keyof typeof OPERATIONS;

/** A call to an operation, as plain data. */
export interface Call {
  mode: Mode;
  name: string;
  args: unknown[];
  portal: string | null;
  /** Replaces the database's clock. */
  now?: number;
}

/** Runs a call inside the transaction that an engine has begun. */
export async function perform(
  { db, dialect, rulesOf, vault }: Pick<Session, "db" | "dialect" | "rulesOf" | "vault">,
  { mode, name, args, portal, ...call }: Call,
  databaseNow: number,
): Promise<Committed> {
  const now = call.now ?? databaseNow;
  const news = noNews(now);

  // `Store` has already matched the arguments to the name.
  const operation = Reflect.get(OPERATIONS[mode], name) as (...all: unknown[]) => Promise<unknown>;
  const value = await operation({ db, dialect, rulesOf, vault, portal, now, news }, ...args);
  return { value, news };
}
