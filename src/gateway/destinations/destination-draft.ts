import type { z } from "zod";
import {
  type Destination,
  destinationInput,
  type destinationPatch,
} from "../../model/destination.ts";
import { assertCoherent, effectiveSettings } from "../../model/effective-settings.ts";
import { invalidRequest, quote, ReknockError } from "../../model/errors.ts";
import { findHeaderName } from "../../model/header-names.ts";
import { mergePatch } from "../../model/merge-patch.ts";
import { ownRetryOf } from "../../model/preset-edit.ts";
import type { Principal } from "../../model/principal.ts";
import type { Settings } from "../../model/settings.ts";
import { patchSettings, toSettings } from "../../model/settings-edit.ts";
import type { Signing } from "../../model/signing.ts";
import { viewOfTarget } from "../../model/target-view.ts";
import { formatTime } from "../../model/time.ts";
import { subscriptionOf } from "../../model/topics.ts";
import { parse } from "../../model/validation.ts";
import { tenantToWrite } from "../../operations/access/confinement.ts";
import type {
  DestinationDraft,
  StoredDestination,
} from "../../operations/destinations/destinations.ts";
import type { Configuration } from "../options.ts";
import { assertNotChanged } from "../read-only-fields.ts";
import { toTarget } from "./target-draft.ts";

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

  const target = toTarget(input, {
    before: before?.target,
    copied: readFrom?.target,
    isByTenant: principal.tenant !== null,
    allowNetwork,
  });

  const { description, sources, eventTypes, updatedAt } = input;
  const { timeout, retry, breaker, limits } = toSettings(input);
  const ownRetry = ownRetryOf({ retry, updatedAt }, readFrom?.config, destinationDefaults);
  const channels = input.channels?.length ? input.channels : undefined;
  const subscription = { sources, eventTypes, channels, filter: input.filter ?? undefined };
  const metadata = Object.keys(input.metadata ?? {}).length > 0 ? input.metadata : undefined;
  const labels = { alias: input.alias ?? undefined, description, metadata };
  const config = { ...labels, ...subscription, timeout, ...ownRetry, breaker, limits };
  assertCoherent(effectiveSettings(config, destinationDefaults));
  return { id, tenant, config, target };
}

/** A destination as it is read back: settings filled in, and secrets masked or left out. */
export function toView(stored: StoredDestination, defaults: Settings): Destination {
  const { url, ...target } = viewOfTarget(stored.target);
  return {
    id: stored.id,
    url,
    tenant: stored.tenant,
    alias: stored.config.alias ?? null,
    description: stored.config.description ?? "",
    metadata: stored.config.metadata ?? {},
    ...subscriptionOf(stored.config),
    channels: stored.config.channels ?? [],
    filter: stored.config.filter ?? null,
    ...target,
    ...effectiveSettings(stored.config, defaults),
    status: stored.status,
    health: stored.health,
    createdAt: formatTime(stored.createdAt),
    updatedAt: formatTime(stored.updatedAt),
  };
}

/** Applies a JSON merge patch to a destination. Secrets that it keeps come back masked. */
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

  const view = viewOfTarget(target);
  const headers = spelledAsIn(patch.headers, view.headers);
  const signing = signingUnder(patch.signing, view.signing);
  const current = { ...config, ...view, tenant, url: target.url, headers, signing };
  return parse(destinationInput, {
    ...mergePatch(current, patch),
    ...patchSettings(config, patch),
  });
}

/** Gives each header the case that a patch names it in, so that the patch replaces or removes it. */
function spelledAsIn(
  patch: Record<string, string | null> | null | undefined,
  headers: Record<string, string>,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      findHeaderName(patch ?? {}, name) ?? name,
      value,
    ]),
  );
}

/** What a patch keeps of `signing`. Another kind of scheme keeps at most the secret. */
function signingUnder(
  patch: z.output<typeof destinationPatch>["signing"],
  current: Signing | null,
): Signing | null {
  const preset = patch?.preset ?? (patch?.headers ? undefined : current?.preset);
  if (current?.headers && !preset) {
    return { ...current, headers: spelledAsIn(patch?.headers, current.headers) };
  }
  if (!current || preset === current.preset) return current;

  const hasOwnSecret = (name?: string) => name !== "svix" && name !== "ed25519";
  return hasOwnSecret(preset) && hasOwnSecret(current.preset) ? { secret: current.secret } : null;
}
