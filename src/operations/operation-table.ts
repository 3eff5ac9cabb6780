import type { OperationTable } from "../db/engine.ts";
import type { Transaction } from "../db/transaction.ts";
import {
  checkEncryptionKey,
  encryptHeaders,
  encryptSecrets,
  findPlainHeaders,
  markEncryptionComplete,
} from "./access/encryption.ts";
import { createFirstKey, createKey, findKeyScope, listKeys, revokeKey } from "./access/keys.ts";
import {
  createPortalLink,
  deletePortalLink,
  findPortalLink,
  listPortalLinks,
} from "./access/portal-links.ts";
import { hasAlertsDue, raiseAlerts } from "./alerts/raise-alerts.ts";
import { cancelDeliveries, cancelDelivery } from "./deliveries/cancel.ts";
import { getDelivery, listDeliveries } from "./deliveries/deliveries.ts";
import { getEvent, getPayload, listEvents } from "./deliveries/events.ts";
import { countMatches, earlierMatches, summariseDeadLetters } from "./deliveries/filters.ts";
import { replayDelivery } from "./deliveries/restart.ts";
import { retryDelivery } from "./deliveries/retry-now.ts";
import { routeEvent } from "./deliveries/route-event.ts";
import {
  deleteDestination,
  pauseDestination,
  resumeDestination,
  retryDestination,
} from "./destinations/actions.ts";
import {
  createDestination,
  findDestination,
  listDestinations,
  listTransitions,
  updateDestination,
} from "./destinations/destinations.ts";
import { pollDueLanes } from "./dispatch/next-due.ts";
import { recordAndClaim } from "./dispatch/record-and-claim.ts";
import { sweepLane } from "./dispatch/sweep.ts";
import { acceptEvents } from "./ingest/accept-events.ts";
import { drainOutbox, peekOutbox } from "./ingest/outbox.ts";
import {
  countRefusals,
  createSource,
  deleteSource,
  findSources,
  listSources,
  updateSource,
} from "./ingest/sources.ts";
import { cancelReplay, createReplay, getReplay, listReplays } from "./replays/replays.ts";
import { nextReplayStep, planReplayStep, runReplayStep } from "./replays/steps.ts";
import { addCounts, readCounts } from "./reports/counts.ts";
import { readLaneReport } from "./reports/lane-report.ts";
import { readStatus } from "./reports/status.ts";
import { deleteExpired, deleteOldRecords, findExpired, hasOldRecords } from "./retention/expire.ts";
import { findPurgeable, previewPurge, purgeEvents } from "./retention/purge.ts";

/** Every operation, grouped by the kind of connection it needs. `Store` has a method for each. */
export const OPERATIONS = {
  /** Transactions that write. They are synced to disk before they return. */
  write: {
    acceptEvents,
    drainOutbox,
    routeEvent,
    recordAndClaim,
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
    runReplayStep,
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
    encryptSecrets,
    encryptHeaders,
    markEncryptionComplete,
  },

  /** Quick reads that must never queue behind a slow one. */
  lookup: {
    findKeyScope,
    findPortalLink,
    findSources,
    checkEncryptionKey,
    currentTime: async (tx: Transaction) => tx.now,
  },

  /** Reads that workers repeat to find work. */
  poll: {
    pollDueLanes,
    peekOutbox,
    nextReplayStep,
    hasAlertsDue,
  },

  /** Reads that may be slow, and so must never hold up a write. */
  browse: {
    findDestination,
    listDestinations,
    listTransitions,
    readLaneReport,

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
    planReplayStep,

    readStatus,
    readCounts,
    findExpired,
    hasOldRecords,
    findPurgeable,
    previewPurge,
    findPlainHeaders,

    listSources,
    listKeys,
    listPortalLinks,
  },
} satisfies OperationTable;
