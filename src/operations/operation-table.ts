import { type OperationTable, readsFirst } from "../db/engine.ts";
import type { Transaction } from "../db/transaction.ts";
import { listAuditEntries } from "./access/audit-log.ts";
import {
  beginEncryption,
  checkEncryptionKey,
  encryptSecrets,
  findPlainHeaders,
  findPlainSecrets,
  markEncryptionComplete,
} from "./access/encryption.ts";
import { planKeyRotation, runKeyRotationStep, switchEncryptionKey } from "./access/key-rotation.ts";
import {
  createFirstKey,
  createKey,
  findUsableKey,
  listKeys,
  noteKeyUse,
  revokeKey,
} from "./access/keys.ts";
import {
  createPortalLink,
  deleteOwnPortalLink,
  deletePortalLink,
  findPortalLink,
  listPortalLinks,
} from "./access/portal-links.ts";
import { hasAlertsDue, raiseAlerts } from "./alerts/raise-alerts.ts";
import { recordSourceOutcomes } from "./alerts/source-health.ts";
import { cancelDeliveries, cancelDelivery, startCancelling } from "./deliveries/cancel.ts";
import { getDelivery, listDeliveries } from "./deliveries/deliveries.ts";
import { previewPayloads, readEventsWithOutcomes } from "./deliveries/event-previews.ts";
import { findEventsByKey, scanPayloads } from "./deliveries/event-search.ts";
import { readEventToSign } from "./deliveries/event-to-sign.ts";
import { getEvent, getPayload, listEvents } from "./deliveries/events.ts";
import { readExpressionInput } from "./deliveries/expression-input.ts";
import { countMatches, earlierMatches, summariseDeadLetters } from "./deliveries/filters.ts";
import { replayDelivery } from "./deliveries/restart.ts";
import { retryDelivery } from "./deliveries/retry-now.ts";
import { routeEvent } from "./deliveries/route-event.ts";
import {
  deleteDestination,
  disableDestination,
  pauseDestination,
  resumeDestination,
  retryDestination,
} from "./destinations/actions.ts";
import {
  findDestination,
  listDestinations,
  listTransitions,
  revealTarget,
} from "./destinations/destinations.ts";
import {
  createEventType,
  deleteEventType,
  getEventType,
  listEventTypes,
  putEventType,
} from "./destinations/event-types.ts";
import { countBacklogOf } from "./destinations/health.ts";
import { createDestination, updateDestination } from "./destinations/save-destination.ts";
import { findLanesWithoutHealth, seedHealth } from "./destinations/seed-health.ts";
import { acceptAndDispatch } from "./dispatch/accept-and-dispatch.ts";
import { findLaneTenants } from "./dispatch/lane-tenants.ts";
import { pollDueLanes } from "./dispatch/next-due.ts";
import { recordAndClaim } from "./dispatch/record-and-claim.ts";
import { sweepLane } from "./dispatch/sweep.ts";
import { acceptEvents } from "./ingest/accept-events.ts";
import { discardPayload, readPayloadPart, writePayloadPart } from "./ingest/large-payloads.ts";
import { drainOutbox, peekOutbox } from "./ingest/outbox.ts";
import { isOutboxAlertDue, raiseOutboxAlert } from "./ingest/outbox-alert.ts";
import { readOutboxSlice } from "./ingest/outbox-slices.ts";
import { readSourceStates } from "./ingest/source-state.ts";
import {
  createSource,
  deleteSource,
  findSources,
  listSources,
  updateSource,
} from "./ingest/sources.ts";
import { cancelJob, createJob, getJob, listJobs } from "./jobs/jobs.ts";
import { planJobStep, runJobStep } from "./jobs/steps.ts";
import { continueBacklogUpdate, nextLaneToUpdate } from "./queue/backlog-updates.ts";
import { nextDueStep, postponeStep } from "./queue/stepped-work.ts";
import { cancelReplay, createReplay, getReplay, listReplays } from "./replays/replays.ts";
import { countReplay, planReplay } from "./replays/selection.ts";
import { planReplayStep, runReplayStep } from "./replays/steps.ts";
import { addCounts, readCounts } from "./reports/counts.ts";
import {
  findDestinationOfTenant,
  rangeOfDestinations,
  rangeOfEventTypes,
} from "./reports/destination-listings.ts";
import {
  countByProgress,
  findEventOfTenant,
  rangeOfAttempts,
  rangeOfDeliveriesWithDestinations,
  rangeOfDeliveriesWithEvents,
  rangeOfEvents,
} from "./reports/history-listings.ts";
import { readLaneReport } from "./reports/lane-report.ts";
import { announceProcess, removeProcess } from "./reports/processes.ts";
import { hasMoreDestinationsThan, readStatus } from "./reports/status.ts";
import { probeWrite } from "./reports/write-probe.ts";
import { deleteLanes, findUnusedLanes } from "./retention/deleted-lanes.ts";
import {
  erasePayload,
  erasePayloads,
  eraseResponses,
  findExpiredPayloads,
} from "./retention/erase-content.ts";
import { deleteExpired, findExpired } from "./retention/expire.ts";
import { deleteOldRecords, hasOldRecords } from "./retention/old-records.ts";
import { findPurgeable, previewPurge, purgeEvents, startPurging } from "./retention/purge.ts";
import { findTenantsToExpire, postponeExpiry } from "./retention/tenant-retention.ts";
import { beginErasure, planErasureStep, runErasureStep } from "./tenants/erasure.ts";
import { findTenantNames, findTenantProfile, rangeOfTenants } from "./tenants/listings.ts";
import { createTenant, saveTenant } from "./tenants/save-tenant.ts";
import { findTenantFields, getTenant, listTenants } from "./tenants/tenants.ts";

/** Every operation, grouped by the kind of connection it needs. `Store` has a method for each. */
export const OPERATIONS = {
  /** Transactions that write. They are synced to disk before they return. */
  write: {
    acceptEvents: readsFirst(acceptEvents),
    writePayloadPart,
    discardPayload,
    drainOutbox,
    routeEvent,
    readEventToSign,
    recordAndClaim: readsFirst(recordAndClaim),
    acceptAndDispatch: readsFirst(acceptAndDispatch),
    sweepLane,

    createDestination,
    updateDestination,
    deleteDestination,
    pauseDestination,
    disableDestination,
    resumeDestination,
    retryDestination,
    revealTarget,
    continueBacklogUpdate,
    putEventType,
    createEventType,
    deleteEventType,

    replayDelivery,
    retryDelivery,
    cancelDelivery,
    startCancelling,
    cancelDeliveries,

    createReplay,
    runReplayStep,
    cancelReplay,

    createJob,
    runJobStep,
    cancelJob,
    postponeStep,

    createSource,
    updateSource,
    deleteSource,
    recordSourceOutcomes,

    raiseAlerts,
    raiseOutboxAlert,
    seedHealth,
    addCounts,
    deleteExpired,
    deleteOldRecords,
    deleteLanes,
    startPurging,
    purgeEvents,
    erasePayload,
    erasePayloads,
    eraseResponses,

    saveTenant,
    createTenant,
    beginErasure,
    runErasureStep,
    postponeExpiry,

    createKey,
    createFirstKey,
    revokeKey,
    noteKeyUse,
    createPortalLink,
    deletePortalLink,
    deleteOwnPortalLink,
    beginEncryption,
    encryptSecrets,
    markEncryptionComplete,
    switchEncryptionKey,
    runKeyRotationStep,

    probeWrite,
    announceProcess,
    removeProcess,
  },

  /** Reads that any stranger can cause. They have connections of their own. */
  lookup: {
    findUsableKey,
    findPortalLink,
    findSources,
    findTenantNames,
    hasMoreDestinationsThan,
  },

  /** Quick reads, such as those that workers repeat to find work. */
  poll: {
    pollDueLanes,
    findLaneTenants,
    peekOutbox,
    nextDueStep,
    nextLaneToUpdate,
    hasAlertsDue,
    isOutboxAlertDue,
    findLanesWithoutHealth,
    checkEncryptionKey,
    currentTime: async (tx: Transaction) => tx.now,
  },

  /** Reads that may be slow, and so must never hold up a write. */
  browse: {
    findDestination,
    listDestinations,
    listTransitions,
    readLaneReport,
    countBacklogOf,

    getEvent,
    getPayload,
    readExpressionInput,
    readPayloadPart,
    readOutboxSlice,
    listEvents,
    findEventsByKey,
    scanPayloads,
    readEventsWithOutcomes,
    previewPayloads,
    getDelivery,
    listDeliveries,
    summariseDeadLetters,
    countMatches,
    earlierMatches,

    getReplay,
    listReplays,
    countReplay,
    planReplay,
    planReplayStep,

    getJob,
    listJobs,
    planJobStep,

    readStatus,
    readCounts,
    findExpired,
    findExpiredPayloads,
    hasOldRecords,
    findUnusedLanes,
    findPurgeable,
    previewPurge,
    findPlainSecrets,
    findPlainHeaders,
    planKeyRotation,

    listSources,
    readSourceStates,
    listKeys,
    listPortalLinks,
    listAuditEntries,

    getTenant,
    findTenantFields,
    listTenants,
    planErasureStep,
    findTenantsToExpire,
    getEventType,
    listEventTypes,

    findTenantProfile,
    findDestinationOfTenant,
    findEventOfTenant,
    rangeOfTenants,
    rangeOfDestinations,
    rangeOfEventTypes,
    rangeOfEvents,
    rangeOfDeliveriesWithEvents,
    rangeOfDeliveriesWithDestinations,
    rangeOfAttempts,
    countByProgress,
  },
} satisfies OperationTable;
