import type { z } from "zod";
import { assertPermittedHost } from "../delivery/address-guard.ts";
import type { Destination, destinationInput, Target } from "../model/destination.ts";
import { assertCoherent, effectiveSettings } from "../model/effective-settings.ts";
import { quote, ReknockError } from "../model/errors.ts";
import { withSecret } from "../model/keyring.ts";
import type { Settings } from "../model/settings.ts";
import { formatTime } from "../model/time.ts";
import { DEFAULT_TENANT, subscriptionOf } from "../model/topics.ts";
import { newSecret } from "../signing/standard-webhooks.ts";
import type { DestinationDraft, StoredDestination } from "../store/destinations.ts";
import { mask, spellingIn, unmask } from "./masking.ts";
import type { Configuration } from "./options.ts";
import { unmaskForPortal } from "./portal-limits.ts";

type Input = z.output<typeof destinationInput>;

/** What to store for a destination, given what was stored under its id before. */
export function toDraft(
  id: string,
  input: Input,
  before: DestinationDraft | null,
  { allowNetwork, destinationDefaults }: Configuration,
  portal: string | null,
): DestinationDraft {
  const tenant = input.tenant ?? before?.tenant ?? portal ?? DEFAULT_TENANT;
  if (before && tenant !== before.tenant) {
    throw invalid(
      `tenant cannot change from ${quote(before.tenant)}. Create a new destination instead.`,
    );
  }

  const target = toTarget(input, before?.target, portal !== null);
  const url = new URL(target.url);
  if (!isSameUrl(target, before?.target)) {
    assertPermittedHost(url.hostname, target.publicOnly ? null : allowNetwork);
  }
  if ((url.username || url.password) && spellingIn(target.headers, "authorization")) {
    throw invalid("url has credentials and headers has Authorization. Remove one of them.");
  }

  const { description, sources, eventTypes, timeout, retry, breaker, limits } = input;
  const config = { description, sources, eventTypes, timeout, retry, breaker, limits };
  assertCoherent(effectiveSettings(config, destinationDefaults));
  return { id, tenant, config, target };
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

function toTarget(input: Input, before: Target | undefined, isByPortal: boolean): Target {
  const { url, headers = {}, secret = before?.secret ?? newSecret() } = input;
  const credentials =
    isByPortal && before
      ? unmaskForPortal({ url, headers }, before)
      : unmask({ url, headers }, before);

  // Sending a URL back as it was read is not setting it.
  const publicOnly = isSameUrl(credentials, before) ? before?.publicOnly : isByPortal;
  return { ...credentials, ...withSecret(before, secret), publicOnly };
}

function isSameUrl({ url }: { url: string }, before: Target | undefined): boolean {
  return before !== undefined && new URL(url).href === new URL(before.url).href;
}

function invalid(message: string): ReknockError {
  return new ReknockError("invalid_request", message);
}
