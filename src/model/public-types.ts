// The types that the use cases take and return. `reknock` and `reknock/client` both export them.
import type { z } from "zod";
import type { deliveryQuery, responsesQuery } from "./delivery.ts";
import type { destinationQuery, rotationInput, testInput } from "./destination.ts";
import type { eventQuery } from "./event.ts";
import type { jobQuery } from "./job.ts";
import type { pageQuery } from "./page.ts";
import type { portalLinkQuery } from "./portal-link.ts";
import type { replayQuery } from "./replay.ts";
import type { sourceQuery, sourceRotationInput } from "./source.ts";

export type { Actor, AuditEntry, AuditQuery } from "./audit.ts";
export type {
  Attempt,
  BulkCancelInput,
  Cause,
  Delivery,
  DeliveryAction,
  DeliveryDetail,
  DeliveryFilter,
  DeliveryStatus,
  Total,
  Waiting,
} from "./delivery.ts";
export type {
  CreatedDestination,
  Destination,
  DestinationInput,
  DestinationPatch,
  DestinationStatus,
  Secret,
  Transition,
} from "./destination.ts";
export type { FieldError } from "./errors.ts";
export type { Event, EventInput, EventPage, ListedEvent, Receipt } from "./event.ts";
export type { EventSigningInput, SignedEvent } from "./event-signing.ts";
export type { EventType, EventTypeInput, EventTypeQuery } from "./event-type.ts";
export type { Preview, PreviewInput, Transform } from "./expression.ts";
export type { DestinationHealth } from "./health.ts";
export type { IdempotencyOptions } from "./idempotency.ts";
export type { Job, JobInput } from "./job.ts";
export type { ApiKey, CreatedKey, KeyInput, KeyQuery } from "./key.ts";
export type { Page } from "./page.ts";
export type { CreatedPortalLink, PortalLink, PortalLinkInput } from "./portal-link.ts";
export type { Purge, PurgeInput } from "./purge.ts";
export type { Auth, Tls } from "./receiver-access.ts";
export type { BackfillInput, Replay, ReplayInput } from "./replay.ts";
export type { RetryPolicy } from "./retry-policy.ts";
export type { SettingsLayers } from "./settings.ts";
export type { Signing } from "./signing.ts";
export type { SourceInput, SourcePatch } from "./source.ts";
export type { CountQuery, Counts, LaneReport, Status } from "./status.ts";
export type { Tenant, TenantInput, TenantPatch, TenantQuery } from "./tenant.ts";

export type DeliveryQuery = z.input<typeof deliveryQuery>;
export type DestinationQuery = z.input<typeof destinationQuery>;
export type EventQuery = z.input<typeof eventQuery>;
export type PageQuery = z.input<typeof pageQuery>;
export type ReplayQuery = z.input<typeof replayQuery>;
export type ResponsesQuery = z.input<typeof responsesQuery>;
export type RotationInput = z.input<typeof rotationInput>;
export type TestInput = z.input<typeof testInput>;
export type JobQuery = z.input<typeof jobQuery>;
export type PortalLinkQuery = z.input<typeof portalLinkQuery>;
export type SourceQuery = z.input<typeof sourceQuery>;
export type SourceRotationInput = z.input<typeof sourceRotationInput>;
