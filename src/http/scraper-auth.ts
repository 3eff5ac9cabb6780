import type { FastifyRequest } from "fastify";
import { LRUCache } from "lru-cache";
import type { Runtime } from "../gateway/gateway.ts";
import { hashOf } from "../gateway/keys.ts";
import { isTemporary } from "../model/errors.ts";
import { withDatabaseTimeout } from "../model/timeout.ts";
import { authenticate } from "./auth.ts";

const LOOKUP_TIMEOUT_MS = 3000;
const MAX_SCRAPERS = 100;

/** Longer than any useful interval between scrapes. */
const REMEMBER_MS = 10 * 60_000;

/**
 * The hook that authenticates `/metrics`. While the database cannot check a stored key, the key is
 * accepted if its last scrape was. The metric that reports the outage could not be read otherwise.
 */
export function requireScraperKey(gateway: Runtime): (request: FastifyRequest) => Promise<void> {
  const scrapers = new LRUCache<string, true>({ max: MAX_SCRAPERS, ttl: REMEMBER_MS });

  return async (request) => {
    const hash = hashOf(request.headers.authorization ?? "");
    try {
      const checking = authenticate(request, gateway);
      await (scrapers.has(hash) ? withDatabaseTimeout(checking, LOOKUP_TIMEOUT_MS) : checking);
    } catch (error) {
      if (!isTemporary(error)) scrapers.delete(hash);
      if (!scrapers.has(hash)) throw error;
    }
    scrapers.set(hash, true);
  };
}
