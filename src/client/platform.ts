import { listMethods, readMethods, resourcePath } from "./resources.ts";
import type { Transport } from "./transport.ts";
import type {
  ApiKey,
  AuditEntry,
  AuditQuery,
  CreatedKey,
  CreatedPortalLink,
  EventType,
  EventTypeInput,
  EventTypeQuery,
  KeyInput,
  KeyQuery,
  PortalLink,
  PortalLinkInput,
  PortalLinkQuery,
  Tenant,
  TenantInput,
  TenantPatch,
  TenantQuery,
} from "./types.ts";

/** What a platform manages for its customers: tenants, their access, and the catalogue. */
export function platformMethods(api: Transport) {
  return {
    tenants: tenantMethods(api),
    portalLinks: portalLinkMethods(api),
    keys: keyMethods(api),
    auditLog: listMethods<AuditEntry, AuditQuery>(api, "/audit-log"),
    eventTypes: eventTypeMethods(api),
  };
}

function tenantMethods(api: Transport) {
  const path = "/tenants";
  return {
    ...readMethods<Tenant, TenantQuery>(api, path),
    put: (name: string, json: TenantInput = {}) =>
      api.json<Tenant>("PUT", resourcePath(path, name), { json }),
    update: (name: string, json: TenantPatch) =>
      api.json<Tenant>("PATCH", resourcePath(path, name), { json }),
    /** Starts erasing all that is the tenant's. That is done when `get` no longer finds it. */
    async delete(name: string): Promise<void> {
      await api.json("DELETE", resourcePath(path, name));
    },
  };
}

function portalLinkMethods(api: Transport) {
  const path = "/portal-links";
  return {
    ...listMethods<PortalLink, PortalLinkQuery>(api, path),
    create: (json: PortalLinkInput) => api.json<CreatedPortalLink>("POST", path, { json }),
    revoke: (id: string) => api.json<void>("DELETE", resourcePath(path, id)),
  };
}

function keyMethods(api: Transport) {
  const path = "/keys";
  return {
    ...listMethods<ApiKey, KeyQuery>(api, path),
    create: (json: KeyInput) => api.json<CreatedKey>("POST", path, { json }),
    revoke: (id: string) => api.json<void>("DELETE", resourcePath(path, id)),
  };
}

/** This list is in the order of names. */
function eventTypeMethods(api: Transport) {
  const path = "/event-types";
  return {
    ...readMethods<EventType, EventTypeQuery>(api, path),
    put: (name: string, json: EventTypeInput = {}) =>
      api.json<EventType>("PUT", resourcePath(path, name), { json }),
    delete: (name: string) => api.json<void>("DELETE", resourcePath(path, name)),
  };
}
