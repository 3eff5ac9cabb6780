import type { z } from "zod";
import type { destinationInput, Target } from "../../model/destination.ts";
import { invalidField } from "../../model/errors.ts";
import { findHeaderName } from "../../model/header-names.ts";
import { withSecret } from "../../model/keyring.ts";
import { MASK } from "../../model/mask.ts";
import type { Auth, StoredAuth } from "../../model/receiver-access.ts";
import {
  hasUnescapedCredentials,
  UNESCAPED_CREDENTIALS,
} from "../../model/unescaped-credentials.ts";
import { requestTargetOf } from "../../model/url-text.ts";
import { assertPermittedHost, type Network } from "../../outbound/address-guard.ts";
import { newSecret } from "../../signing/standard-webhooks.ts";
import { unmask, unmaskForTenant, unmaskValue } from "./masking.ts";
import { assertNoSharedHeader, headerNamesOf, toStoredSigning } from "./signing-draft.ts";
import { toStoredTls } from "./tls-draft.ts";

type Input = z.output<typeof destinationInput>;

interface Context {
  before: Target | undefined;
  /** The destination that the input was read from, if it is a copy. */
  copied: Target | undefined;
  isByTenant: boolean;
  allowNetwork: Network[];
}

/** Builds and checks the part of a destination that goes into its requests. */
export function toTarget(input: Input, context: Context): Target {
  const { before, isByTenant } = context;
  const { url, headers = {}, secret = before?.secret ?? newSecret() } = input;
  const credentials =
    isByTenant && before
      ? unmaskForTenant({ url, headers }, before)
      : unmask({ url, headers }, before);

  const isUnchanged = isSameUrl(credentials.url, before?.url);
  const isCopied = isSameUrl(credentials.url, context.copied?.url);
  if (!isUnchanged && !isCopied && hasUnescapedCredentials(credentials.url)) {
    throw invalidField(["url"], UNESCAPED_CREDENTIALS);
  }

  // A tenant could otherwise have the stored token or certificate sent to a server of its own.
  const usable = isByTenant && !isSameOrigin(url, before?.url) ? undefined : before;
  if (before && !usable) assertNoMaskMoves(input, before);

  const target: Target = {
    ...credentials,
    ...withSecret(before, secret),
    publicOnly: isUnchanged ? before?.publicOnly : checkNewUrl(url, context),
    transform: input.transform ?? undefined,
    signing: input.signing ? toStoredSigning(input.signing, before?.signing) : undefined,
    auth: input.auth ? toStoredAuth(input.auth, usable?.auth, context) : undefined,
    tls: input.tls ? toStoredTls(input.tls, usable?.tls) : undefined,
  };
  assertNoConflicts(target);
  return target;
}

function assertNoMaskMoves({ auth, tls }: Input, before: Target): void {
  const refusal = (secret: string, setting: string) =>
    invalidField(
      ["url"],
      `has a new host, and the saved ${secret} is not carried over. Remove ${setting}, and set it up again for that host`,
    );
  if (before.auth && auth?.clientSecret === MASK) throw refusal("client secret", "OAuth2");
  if (before.tls?.key && tls?.key === MASK) throw refusal("private key", "TLS");
}

function toStoredAuth(input: Auth, before: StoredAuth | undefined, context: Context): StoredAuth {
  const { tokenUrl } = input;
  const isMoved = context.isByTenant && !isSameOrigin(tokenUrl, before?.tokenUrl);
  const path = ["auth", "clientSecret"];
  if (before && isMoved && input.clientSecret === MASK) {
    throw invalidField(path, "is not carried over to a new host. Give it again");
  }
  const stored = isMoved ? undefined : before?.clientSecret;
  return {
    ...input,
    clientSecret: unmaskValue(path, input.clientSecret, stored),
    publicOnly: isSameUrl(tokenUrl, before?.tokenUrl)
      ? before?.publicOnly
      : checkNewUrl(tokenUrl, context),
  };
}

/**
 * Applies the address guard, and returns whether the URL may reach only public addresses. An
 * unchanged URL keeps that restriction, whoever sends it back.
 */
function checkNewUrl(url: string, { isByTenant, allowNetwork }: Context): boolean {
  assertPermittedHost(new URL(url).hostname, isByTenant ? null : allowNetwork);
  return isByTenant;
}

function assertNoConflicts(target: Target): void {
  const { username, password, protocol } = new URL(target.url);
  const signed = target.signing ? headerNamesOf(target.signing) : [];
  const hasHeader =
    findHeaderName(target.headers, "authorization") !== undefined ||
    signed.some((name) => name.toLowerCase() === "authorization");

  if ((username || password) && hasHeader) {
    const message =
      "has credentials, and there is also an Authorization header. Remove one of them";
    throw invalidField(["url"], message);
  }
  if (target.auth && (username || password || hasHeader)) {
    const other = hasHeader ? "an Authorization header" : "credentials in the URL";
    throw invalidField(["auth"], `cannot be combined with ${other}. Remove one of them`);
  }
  if (target.tls && protocol !== "https:") {
    throw invalidField(["url"], "must start with https:// for its TLS settings to apply");
  }
  assertNoSharedHeader(target);
}

/** `URL` reads `/admin/%2e%2e/hooks` as `/hooks`, but it is sent as typed, so paths must match too. */
function isSameUrl(url: string, other: string | undefined): boolean {
  if (other === undefined || new URL(url).href !== new URL(other).href) return false;
  return requestTargetOf(url).path === requestTargetOf(other).path;
}

function isSameOrigin(url: string, other: string | undefined): boolean {
  return other !== undefined && new URL(url).origin === new URL(other).origin;
}
