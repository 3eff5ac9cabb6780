import { actorSchema, auditEntrySchema } from "../../model/audit.ts";
import * as delivery from "../../model/delivery.ts";
import * as destination from "../../model/destination.ts";
import * as event from "../../model/event.ts";
import { eventSigningInput, signedEventSchema } from "../../model/event-signing.ts";
import { eventTypeInput, eventTypeSchema } from "../../model/event-type.ts";
import { previewInput, previewSchema } from "../../model/expression.ts";
import { destinationHealthSchema, failureSchema, sourceHealthSchema } from "../../model/health.ts";
import { jobInput, jobSchema } from "../../model/job.ts";
import { createdKeySchema, keyInput, keySchema } from "../../model/key.ts";
import * as portal from "../../model/portal-link.ts";
import { callerSchema } from "../../model/principal.ts";
import { purgeInput, purgeSchema } from "../../model/purge.ts";
import { authSchema, tlsSchema } from "../../model/receiver-access.ts";
import { backfillInput, replayInput, replaySchema } from "../../model/replay.ts";
import { retryPolicySchema } from "../../model/retry-policy.ts";
import * as settings from "../../model/settings.ts";
import { signingSchema } from "../../model/signing.ts";
import * as source from "../../model/source.ts";
import { countsSchema, laneSchema, statusSchema } from "../../model/status.ts";
import { erasureSchema, tenantInput, tenantPatch, tenantSchema } from "../../model/tenant.ts";
import { problemSchema } from "../problems.ts";

// Generated clients use these names for their types, so a name that was released must not change.
// Where `reknock/client` exports the same type, it has the same name.

export const INPUT_SCHEMAS = {
  BatchInput: event.batchInput,
  BatchEvent: event.batchInput.shape.events.element,
  EventSigningInput: eventSigningInput,
  RoutingInput: event.routingInput,
  PurgeInput: purgeInput,
  PurgeFilter: purgeInput.shape.filter,

  DestinationInput: destination.destinationInput,
  DestinationPatch: destination.destinationPatch,
  RetryInput: settings.settingsInputFields.retry,
  BreakerInput: settings.settingsInputFields.breaker,
  LimitsInput: settings.settingsInputFields.limits,
  RetryPatch: settings.settingsPatchFields.retry,
  BreakerPatch: settings.settingsPatchFields.breaker,
  LimitsPatch: settings.settingsPatchFields.limits,
  RotationInput: destination.rotationInput,
  TestInput: destination.testInput,
  PreviewInput: previewInput,

  BulkCancelInput: delivery.bulkCancelInput,
  BulkCancelFilter: delivery.bulkCancelInput.shape.filter,
  ReplayInput: replayInput,
  ReplayFilter: replayInput.shape.filter,
  BackfillInput: backfillInput,
  JobInput: jobInput,
  PurgeJobInput: jobInput.options[0],
  CancelJobInput: jobInput.options[1],

  SourceInput: source.sourceInput,
  SourcePatch: source.sourcePatch,
  SourceRotationInput: source.sourceRotationInput,
  PortalLinkInput: portal.portalLinkInput,

  EventTypeInput: eventTypeInput,
  TenantInput: tenantInput,
  TenantPatch: tenantPatch,
  KeyInput: keyInput,
};

export const OUTPUT_SCHEMAS = {
  Event: event.eventSchema,
  ListedEvent: event.eventPageSchema.shape.data.element,
  EventPage: event.eventPageSchema,
  SignedEvent: signedEventSchema,
  Receipt: event.receiptSchema,
  Purge: purgeSchema,

  Destination: destination.destinationSchema,
  CreatedDestination: destination.createdDestinationSchema,
  DestinationStatus: destination.destinationSchema.shape.status,
  DestinationHealth: destinationHealthSchema,
  HealthState: destinationHealthSchema.shape.state,
  Failure: failureSchema,
  RetrySettings: settings.effectiveSettingsSchema.shape.retry,
  BreakerSettings: settings.effectiveSettingsSchema.shape.breaker,
  LimitSettings: settings.effectiveSettingsSchema.shape.limits,
  SettingsLayers: settings.settingsLayersSchema,
  Signing: signingSchema,
  Auth: authSchema,
  Tls: tlsSchema,
  Preview: previewSchema,
  Secret: destination.secretSchema,
  Transition: destination.transitionSchema,
  LaneReport: laneSchema,
  RetryPolicy: retryPolicySchema,

  Delivery: delivery.deliverySchema,
  DeliveryDetail: delivery.deliveryDetailSchema,
  DeliveryStatus: delivery.deliverySchema.shape.status,
  DeadReason: delivery.causeSchema.shape.reason,
  Attempt: delivery.deliveryDetailSchema.shape.attempts.element,
  DeliveryAction: delivery.deliveryDetailSchema.shape.actions.element,
  Waiting: delivery.deliveryDetailSchema.shape.waitingFor.unwrap(),
  Cause: delivery.causeSchema,
  Total: delivery.totalSchema,
  Replay: replaySchema,
  Job: jobSchema,
  PurgeJob: jobSchema.options[0],
  CancelJob: jobSchema.options[1],

  Source: source.sourceSchema,
  SourceHealth: sourceHealthSchema,
  PortalLink: portal.portalLinkSchema,
  CreatedPortalLink: portal.createdPortalLinkSchema,
  EventType: eventTypeSchema,
  Tenant: tenantSchema,
  Erasure: erasureSchema,
  ApiKey: keySchema,
  CreatedKey: createdKeySchema,
  AuditEntry: auditEntrySchema,
  Actor: actorSchema,

  Status: statusSchema,
  Counts: countsSchema,
  Caller: callerSchema,
  Problem: problemSchema,
};
