import type { z } from "zod";
import { invalidField, invalidRequest, quote } from "../model/errors.ts";
import type { SourceState } from "../model/health.ts";
import { withSecret } from "../model/keyring.ts";
import { MASK } from "../model/mask.ts";
import { isEncodedAs } from "../model/signing.ts";
import { DEFAULT_HMAC, type Source, type SourceConfig, type sourceInput } from "../model/source.ts";
import { formatTime } from "../model/time.ts";
import { DEFAULT_TENANT } from "../model/topics.ts";
import type { SourceDraft, StoredSource } from "../operations/ingest/sources.ts";

type Input = z.output<typeof sourceInput>;

/** A source without its `url`, which only the HTTP server can know. */
export type SourceView = Omit<Source, "url">;

/** The fields that only one provider has. */
const PROVIDER_OF_FIELD = { hmac: "hmac", token: "token", verifyToken: "meta" } as const;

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
  for (const [field, owner] of Object.entries(PROVIDER_OF_FIELD)) {
    if (provider === owner || !Reflect.get(input, field)) continue;
    const message = `is only for the provider "${owner}", and this is "${provider}". Remove it`;
    throw invalidField([field], message);
  }

  const config: SourceConfig = {
    name,
    provider,
    tolerance,
    hmac: provider === "hmac" ? (input.hmac ?? DEFAULT_HMAC) : null,
    token: provider === "token" ? (input.token ?? {}) : null,
    idPath: input.idPath ?? null,
    typePath: input.typePath ?? null,
    limits: { perSecond: input.limits?.perSecond ?? null },
  };
  const verifyToken = provider === "meta" ? verifyTokenOf(input, before) : null;
  const draft = { id, tenant, config, verifyToken };
  const given = input.secret === MASK ? undefined : input.secret;
  if (provider === "none" && given === undefined) return { ...draft, keyring: null };

  const secret = checkedSecret(config, given ?? before?.keyring?.secret);
  return { ...draft, keyring: withSecret(before?.keyring, secret) };
}

/** Like the secret, a verify token is kept if it is left out or masked. */
function verifyTokenOf({ verifyToken }: Input, before: SourceDraft | null): string | null {
  const isKept = verifyToken === undefined || verifyToken === MASK;
  return isKept ? (before?.verifyToken ?? null) : verifyToken;
}

/** Whether `url` was written by the caller, and is not a source's own, sent back from an answer. */
function hasForwardingUrl({ url, createdAt, updatedAt, refusals }: Input): boolean {
  const isAnswer = Boolean(createdAt || updatedAt || refusals);
  return typeof url === "string" && url !== "" && !url.includes("/in/") && !isAnswer;
}

export function checkedSecret(config: SourceConfig, secret: string | undefined): string {
  const { provider } = config;
  if (provider === "none") {
    throw invalidRequest(
      'The provider "none" checks no signature. Remove secret, or choose another.',
    );
  }
  if (secret === undefined) {
    throw invalidField(["secret"], "is required: the one that the provider signs with or sends");
  }

  const problem = problemOfSecret(config, secret);
  if (problem) throw invalidField(["secret"], problem);
  return provider === "standard-webhooks" ? `whsec_${secret.replace(/^whsec_/, "")}` : secret;
}

/** Catches a secret that cannot work, such as the wrong one of a provider's several keys. */
function problemOfSecret({ provider, hmac }: SourceConfig, secret: string): string | null {
  if (provider === "stripe" && /^[spr]k_(live|test)_/.test(secret)) {
    return 'is a Stripe API key. Give the signing secret, which starts "whsec_"';
  }
  if (provider === "twilio" && /^AC[\da-f]{32}$/.test(secret)) {
    return "is a Twilio account SID. Give the auth token";
  }
  if (provider === "teams" && !isEncodedAs("base64", secret)) {
    return "must be the security token that Teams showed, which is base64";
  }
  if (provider === "basic" && !secret.includes(":")) {
    return 'must be the user and the password with a colon between them, as in "user:password"';
  }
  if (provider === "standard-webhooks" && !/^(whsec_)?[A-Za-z0-9+/]{8,}={0,2}$/.test(secret)) {
    return 'must be "whsec_" and then base64, as the sender shows it';
  }
  if (hmac && !isEncodedAs(hmac.secretEncoding, secret)) {
    return `is not ${hmac.secretEncoding}, which its encoding says it is`;
  }
  return null;
}

export function toSourceView(stored: StoredSource, state: SourceState): SourceView {
  return {
    id: stored.id,
    tenant: stored.tenant,
    ...stored.config,
    verifyToken: stored.verifyToken && MASK,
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
