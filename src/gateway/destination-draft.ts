import type { z } from "zod";
import { assertPermittedHost } from "../delivery/address-guard.ts";
import type { Destination, destinationInput, Target } from "../model/destination.ts";
import { assertCoherent, effectiveSettings } from "../model/effective-settings.ts";
import { quote, ReknockError } from "../model/errors.ts";
import type { Settings } from "../model/settings.ts";
import { formatTime } from "../model/time.ts";
import { DEFAULT_TENANT, subscriptionOf } from "../model/topics.ts";
import { newSecret } from "../signing/standard-webhooks.ts";
import type { DestinationDraft, StoredDestination } from "../store/destinations.ts";
import { mask, spellingIn, unmask } from "./masking.ts";
import type { Configuration } from "./options.ts";

type Input = z.output<typeof destinationInput>;

const MOST_RETIRING_SECRETS = 4;

/** What to store for a destination, given what was stored under its id before. */
export function toDraft(
  id: string,
  input: Input,
  before: DestinationDraft | null,
  { allowNetwork, destinationDefaults }: Configuration,
): DestinationDraft {
  const tenant = input.tenant ?? before?.tenant ?? DEFAULT_TENANT;
  if (before && tenant !== before.tenant) {
    throw invalid(
      `tenant cannot change from ${quote(before.tenant)}. Create a new destination instead.`,
    );
  }

  const target = toTarget(input, before?.target);
  const url = new URL(target.url);
  if (target.url !== before?.target.url) assertPermittedHost(url.hostname, allowNetwork);
  if ((url.username || url.password) && spellingIn(target.headers, "authorization")) {
    throw invalid("url has credentials and headers has Authorization. Remove one of them.");
  }

  const { description, sources, eventTypes, timeout, retry, breaker, limits } = input;
  const config = { description, sources, eventTypes, timeout, retry, breaker, limits };
  assertCoherent(effectiveSettings(config, destinationDefaults));
  return { id, tenant, config, target };
}

/** No earlier secret outlasts the overlap, so an overlap of zero shuts out a leaked one at once. */
export function withRotatedSecret(
  target: Target,
  secret: string,
  overlapMs: number,
  now: number,
): Target {
  const retiring = [{ secret: target.secret, until: Infinity }, ...target.retiring]
    .map((old) => ({ secret: old.secret, until: Math.min(old.until, now + overlapMs) }))
    .filter((old) => old.until > now && old.secret !== secret)
    .slice(0, MOST_RETIRING_SECRETS);
  return { ...target, secret, retiring };
}

/** A destination as it is read back: settings filled in, and secrets masked or left out. */
export function toView(stored: StoredDestination, defaults: Settings): Destination {
  const { url, headers } = mask(stored.target);
  return {
    id: stored.id,
    url,
    tenant: stored.tenant,
    description: stored.config.description ?? "",
    ...subscriptionOf(stored.config),
    headers,
    ...effectiveSettings(stored.config, defaults),
    status: stored.status,
    health: stored.health,
    createdAt: formatTime(stored.createdAt),
    updatedAt: formatTime(stored.updatedAt),
  };
}

function toTarget({ url, headers = {}, secret }: Input, before: Target | undefined): Target {
  const credentials = unmask({ url, headers }, before);
  if (before && (secret ?? before.secret) === before.secret) return { ...before, ...credentials };
  return { ...credentials, secret: secret ?? newSecret(), retiring: [] };
}

function invalid(message: string): ReknockError {
  return new ReknockError("invalid_request", message);
}
