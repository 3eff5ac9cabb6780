/** The source of the alerts that a tenant gets about itself. */
export const TENANT_ALERTS = "system:tenant";

export function isAlertSource(source: string): boolean {
  return source === "system" || source === TENANT_ALERTS;
}

/** Whether a tenant's portal shows the source's events, and may subscribe to it. */
export function isPortalSource(source: string): boolean {
  return source === "api" || source === TENANT_ALERTS;
}
