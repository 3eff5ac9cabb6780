import type { z } from "zod";
import { invalidField, invalidRequest, quote } from "../model/errors.ts";
import type { SourceState } from "../model/health.ts";
import { withSecret } from "../model/keyring.ts";
import { MASK } from "../model/mask.ts";
import { DEFAULT_HMAC, type ProviderName, type Source, type sourceInput } from "../model/source.ts";
import { formatTime } from "../model/time.ts";
import { DEFAULT_TENANT } from "../model/topics.ts";
import type { SourceDraft, StoredSource } from "../operations/ingest/sources.ts";

type Input = z.output<typeof sourceInput>;

/** A source without its `url`, which only the HTTP server can know. */
export type SourceView = Omit<Source, "url">;

/** Builds the source to store from the input and from what was stored under its id before. */
export function toSourceDraft(id: string, input: Input, before: SourceDraft | null): SourceDraft {
  const { name, provider, tolerance = "5m" } = input;
  const tenant = input.tenant ?? before?.tenant ?? DEFAULT_TENANT;
  if (before && tenant !== before.tenant) {
    throw invalidRequest(
      `tenant cannot change from ${quote(before.tenant)}. Create a new source instead.`,
    );
  }
  if (hasForwardingUrl(input)) {
    throw invalidRequest(
      "url is where the provider sends, and the gateway chooses it. To forward the events to a " +
        "URL, create a destination that has this source in its sources.",
    );
  }
  if (input.hmac && provider !== "hmac") {
    throw invalidRequest(
      `hmac is only for the provider "hmac", and this is "${provider}". Remove it.`,
    );
  }

  const hmac = provider === "hmac" ? (input.hmac ?? DEFAULT_HMAC) : null;
  const config = { name, provider, tolerance, hmac };
  const given = input.secret === MASK ? undefined : input.secret;
  if (provider === "none" && given === undefined) return { id, tenant, config, keyring: null };

  const secret = checkedSecret(provider, given ?? before?.keyring?.secret);
  return { id, tenant, config, keyring: withSecret(before?.keyring, secret) };
}

/** Whether `url` was written by the caller, and is not a source's own, sent back from an answer. */
function hasForwardingUrl({ url, createdAt, updatedAt, refusals }: Input): boolean {
  const isAnswer = Boolean(createdAt || updatedAt || refusals);
  return typeof url === "string" && url !== "" && !url.includes("/in/") && !isAnswer;
}

export function checkedSecret(provider: ProviderName, secret: string | undefined): string {
  if (provider === "none") {
    throw invalidRequest(
      'The provider "none" checks no signature. Remove secret, or choose another.',
    );
  }
  if (secret === undefined) {
    throw invalidField(["secret"], `is required: the one that ${provider} signs its requests with`);
  }
  if (provider === "stripe" && /^[spr]k_(live|test)_/.test(secret)) {
    throw invalidField(
      ["secret"],
      'is a Stripe API key. Give the signing secret, which starts "whsec_"',
    );
  }
  if (provider !== "standard-webhooks") return secret;

  const key = secret.replace(/^whsec_/, "");
  if (/^[A-Za-z0-9+/]{8,}={0,2}$/.test(key)) return `whsec_${key}`;
  throw invalidField(["secret"], 'must be "whsec_" and then base64, as the sender shows it');
}

export function toSourceView(stored: StoredSource, state: SourceState): SourceView {
  return {
    id: stored.id,
    tenant: stored.tenant,
    ...stored.config,
    refusals: {
      count: stored.refusals,
      lastCause: stored.lastRefusal,
      lastAt: formatTime(stored.lastRefusalAt),
    },
    health: {
      state,
      refusingSince: state === "refusing" ? formatTime(stored.refusingSince) : null,
    },
    createdAt: formatTime(stored.createdAt),
    updatedAt: formatTime(stored.updatedAt),
  };
}
