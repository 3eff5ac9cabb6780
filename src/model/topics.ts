import { LRUCache } from "lru-cache";
import { isPortalSource } from "./built-in-sources.ts";
import type { DestinationConfig } from "./destination.ts";
import type { NewEvent } from "./event.ts";

// Routing is an exact match on topics, so that an index answers it however many destinations exist.

export const DEFAULT_TENANT = "default";
export const TEST_EVENT_TYPE = "reknock.test";

export function subscriptionOf(config: DestinationConfig) {
  return { sources: config.sources ?? ["api"], eventTypes: config.eventTypes ?? ["*"] };
}

/** The topics that a destination listens to. */
export function topicsOfDestination(tenant: string, config: DestinationConfig): string[] {
  const { sources, eventTypes } = subscriptionOf(config);
  const topics = sources.flatMap((source) => eventTypes.map((type) => topic(tenant, source, type)));
  return [...new Set(topics)];
}

const patternsByType = new LRUCache<string, string[]>({
  max: 1000,
  memoMethod(type) {
    const prefixes = [...type.matchAll(/\./g)].map((dot) => `${type.slice(0, dot.index)}.*`);
    return ["*", ...prefixes, type];
  },
});

/** The topics that reach an event. For `a.b.c` they are `*`, `a.*`, `a.b.*` and `a.b.c`. */
export function topicsOfEvent({ tenant, source, type }: NewEvent): string[] {
  return patternsByType.memo(type).map((pattern) => topic(tenant, source, pattern));
}

/** Whether a tenant's portal shows the destination. */
export function isApiOnly(config: DestinationConfig): boolean {
  return subscriptionOf(config).sources.every(isPortalSource);
}

/**
 * A space separates the parts: only the tenant, which is last, can contain one. A `system` topic
 * has no tenant, so its subscribers get the alerts of all tenants.
 */
function topic(tenant: string, source: string, pattern: string): string {
  return `${source} ${pattern} ${source === "system" ? "" : tenant}`;
}
