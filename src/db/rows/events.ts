export interface SourceRow {
  id: string;
  /**
   * A generated id that sorts by creation time. `id` may be chosen by the caller, and so may not.
   */
  position: string;
  tenant: string;
  /** JSON of `SourceConfig`. */
  config: string;
  /** `Keyring`, encoded by `SecretCipher`. */
  keyring: string | null;
  version: number;
  refusals: number;
  lastRefusal: string | null;
  lastRefusalAt: number | null;
  /** The refusals since the last accepted request, and when the first of them came. */
  refusalStreak: number;
  refusingSince: number | null;
  /** When each of the two alerts was last raised, or 0. */
  refusingAlertAt: number;
  unroutedAlertAt: number;
  /** The state of `limits.perSecond`. See `policy/event-rate.ts`. */
  ratePaidUntil: number;
  createdAt: number;
  updatedAt: number;
}

export interface EventRow {
  id: string;
  tenant: string;
  source: string;
  type: string;
  contentType: string | null;
  contentEncoding: string | null;
  orderingKey: string | null;
  idempotencyKey: string | null;
  /** See `db/channels.ts`. */
  channels: string | null;
  /** See `model/trace-context.ts`. */
  trace: string | null;
  size: number;
  deliveries: number;
  createdAt: number;
  /** 1 if the sender named its one destination. A backfill sends it to no other. */
  isDirect: 0 | 1;
  query: string | null;
  /** The provider's headers, encoded by `SecretCipher`. */
  headers: string | null;
  /** When the payload is to be erased, if before its event. `PAYLOAD_ERASED` once it has been. */
  payloadExpiresAt: number | null;
  /** Deflated, or empty if it is stored in `payloadParts`. Read it with `db/stored-payload.ts`. */
  payload: Uint8Array;
}

export interface IdempotencyRow {
  /** The source, the tenant and the idempotency key, joined. */
  id: string;
  fingerprint: string;
  eventId: string;
  deliveries: number;
  expiresAt: number;
}

/** Applications insert these themselves, so the table's name and columns are public. */
export interface OutboxRow {
  id: number;
  type: string;
  payload: string;
  tenant: string | null;
  contentType: string | null;
  orderingKey: string | null;
  idempotencyKey: string | null;
  /** Why the row could not become an event. An application clears this to have it tried again. */
  problem: string | null;
}

export interface EventTypeRow {
  name: string;
  description: string;
  jsonSchema: string | null;
  example: string | null;
  archived: 0 | 1;
  /** JSON. */
  metadata: string;
  createdAt: number;
  updatedAt: number;
}
