import type { Actor, AuditEntry } from "../../model/audit.ts";
import type { Scope } from "../../model/key.ts";

// The rows that say who may do what, and who did it.

export interface KeyRow {
  id: string;
  hash: string;
  hint: string;
  name: string | null;
  scope: Scope;
  createdAt: number;
  revokedAt: number | null;
  tenant: string | null;
  expiresAt: number | null;
  lastUsedAt: number | null;
}

export interface PortalLinkRow {
  id: string;
  hash: string;
  tenant: string;
  expiresAt: number;
  createdAt: number;
}

export interface TenantRow {
  /** Sorts by creation time. */
  position: number;
  name: string;
  alias: string | null;
  displayName: string;
  searchText: string;
  /** JSON. */
  metadata: string;
  eventsPerSecond: number | null;
  maxDestinations: number | null;
  maxConcurrency: number | null;
  /** A duration, or "forever". */
  retention: string | null;
  /** When to look for its expired history next. Null unless `retention` is a duration. */
  retentionDueAt: number | null;
  /** The state of its limit on events. See `policy/event-rate.ts`. */
  ratePaidUntil: number;
  isErasing: 0 | 1;
  createdAt: number;
  /** Null until it is first edited. */
  updatedAt: number | null;
}

export interface AuditRow {
  id: string;
  at: number;
  actorKind: Actor["kind"];
  actorId: string;
  actorName: string | null;
  action: AuditEntry["action"];
  resourceId: string | null;
  tenant: string | null;
  /** 1 if it is about something that the tenant's keys cannot see. */
  isOperatorOnly: 0 | 1;
  /** Encoded by `SecretCipher`, because a URL may hold a token. Null if there are none. */
  changes: string | null;
}
