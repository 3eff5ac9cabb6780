import type { z } from "zod";
import {
  type Destination,
  destinationInput,
  type destinationPatch,
  type Target,
} from "../model/destination.ts";
import { assertCoherent, effectiveSettings } from "../model/effective-settings.ts";
import { invalidField, invalidRequest, quote, ReknockError } from "../model/errors.ts";
import { findHeaderName } from "../model/header-names.ts";
import { withSecret } from "../model/keyring.ts";
import { MASK, mask } from "../model/mask.ts";
import { mergePatch } from "../model/merge-patch.ts";
import { ownRetryOf } from "../model/preset-edit.ts";
import type { Principal } from "../model/principal.ts";
import type { Settings } from "../model/settings.ts";
import { patchSettings, toSettings } from "../model/settings-edit.ts";
import { formatTime } from "../model/time.ts";
import { subscriptionOf } from "../model/topics.ts";
import { hasUnescapedCredentials, UNESCAPED_CREDENTIALS } from "../model/unescaped-credentials.ts";
import { requestTargetOf } from "../model/url-text.ts";
import { parse } from "../model/validation.ts";
import { tenantToWrite } from "../operations/access/confinement.ts";
import type {
  DestinationDraft,
  StoredDestination,
} from "../operations/destinations/destinations.ts";
import { assertPermittedHost } from "../outbound/address-guard.ts";
import { newSecret } from "../signing/standard-webhooks.ts";
import { unmask, unmaskForTenant } from "./masking.ts";
import type { Configuration } from "./options.ts";
import { assertNotChanged } from "./read-only-fields.ts";

type Input = z.output<typeof destinationInput>;

/**
 * Builds the destination to store from the input and from what was stored under its id before.
 * `readFrom` is the destination whose `retry` the input sends back: that one, or one that it copies.
 */
export function toDraft(
  id: string,
  input: Input,
  before: DestinationDraft | null,
  { allowNetwork, destinationDefaults }: Configuration,
  principal: Principal,
  readFrom: DestinationDraft | null,
): DestinationDraft {
  const tenant = tenantToWrite(principal, input.tenant ?? before?.tenant);
  if (before && tenant !== before.tenant) {
    throw invalidRequest(
      `tenant cannot change from ${quote(before.tenant)}. Create a new destination instead.`,
    );
  }

  const target = toTarget(input, before?.target, principal.tenant !== null);
  const url = new URL(target.url);
  if (!isSameUrl(target, before?.target)) {
    const isCopied = isSameUrl(target, readFrom?.target);
    if (!isCopied && hasUnescapedCredentials(target.url)) {
      throw invalidField(["url"], UNESCAPED_CREDENTIALS);
    }
    assertPermittedHost(url.hostname, target.publicOnly ? null : allowNetwork);
  }
  if ((url.username || url.password) && findHeaderName(target.headers, "authorization")) {
    throw invalidField(
      ["url"],
      "has credentials, and there is also an Authorization header. Remove one of them",
    );
  }

  const { description, sources, eventTypes, updatedAt } = input;
  const { timeout, retry, breaker, limits } = toSettings(input);
  const ownRetry = ownRetryOf({ retry, updatedAt }, readFrom?.config, destinationDefaults);
  const config = { description, sources, eventTypes, timeout, ...ownRetry, breaker, limits };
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

function toTarget(input: Input, before: Target | undefined, isByTenant: boolean): Target {
  const { url, headers = {}, secret = before?.secret ?? newSecret() } = input;
  const credentials =
    isByTenant && before
      ? unmaskForTenant({ url, headers }, before)
      : unmask({ url, headers }, before);

  // An unchanged URL keeps its address restriction, whoever sends it back.
  const publicOnly = isSameUrl(credentials, before) ? before?.publicOnly : isByTenant;
  return { ...credentials, ...withSecret(before, secret), publicOnly };
}

/** `URL` reads `/admin/%2e%2e/hooks` as `/hooks`, but it is sent as typed, so paths must match too. */
function isSameUrl({ url }: { url: string }, before: Target | undefined): boolean {
  if (!before || new URL(url).href !== new URL(before.url).href) return false;
  return requestTargetOf(url).path === requestTargetOf(before.url).path;
}

/** Applies a JSON merge patch to a destination. Header values that it keeps come back masked. */
export function applyPatch(
  { id, tenant, status, config: { presetEdit: _, ...config }, target }: StoredDestination,
  patch: z.output<typeof destinationPatch>,
): z.output<typeof destinationInput> {
  assertNotChanged(patch, "id", id, "Create a new destination instead.");
  assertNotChanged(patch, "status", status, `Use POST /v1/destinations/${id}/pause or /resume.`);
  if (patch.secret === null) {
    const message = "secret cannot be removed. For a new one, use rotate-secret.";
    throw new ReknockError("invalid_request", message);
  }

  const headers = Object.fromEntries(
    Object.keys(target.headers).map((name) => [
      findHeaderName(patch.headers ?? {}, name) ?? name,
      MASK,
    ]),
  );
  const current = { ...config, tenant, url: target.url, headers };
  return parse(destinationInput, {
    ...mergePatch(current, patch),
    ...patchSettings(config, patch),
  });
}
