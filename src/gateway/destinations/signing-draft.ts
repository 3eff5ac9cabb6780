import { isDeepStrictEqual } from "node:util";
import type { Secret, Target } from "../../model/destination.ts";
import { invalidField, quote } from "../../model/errors.ts";
import { findHeaderName } from "../../model/header-names.ts";
import { rotated, withSecret } from "../../model/keyring.ts";
import {
  problemOfSecret,
  RECIPE_DEFAULTS,
  type Signing,
  type StoredSigning,
} from "../../model/signing.ts";
import { newPrivateKey, publicKeyOf } from "../../signing/ed25519.ts";
import { HMAC_PRESETS } from "../../signing/presets.ts";
import { unmaskValue } from "./masking.ts";

const SVIX_HEADERS = ["svix-id", "svix-timestamp", "svix-signature"];

export function toStoredSigning(input: Signing, before: StoredSigning | undefined): StoredSigning {
  const { preset, secret: given, headers = {}, ...recipe } = input;
  const scheme = preset ?? { ...RECIPE_DEFAULTS, ...withoutUndefined(recipe), headers };

  // A private key must not become an HMAC's secret, because that can be read back.
  const isSameKind = (scheme === "ed25519") === (before?.scheme === "ed25519");
  const kept = isSameKind ? before?.keyring : null;
  const generated = scheme === "ed25519" ? (kept?.secret ?? newPrivateKey()) : undefined;
  const secret = given ? unmaskValue(["signing", "secret"], given, kept?.secret) : generated;
  if (secret === undefined) return { scheme, keyring: null };

  assertUsable(["signing", "secret"], secret, scheme);
  const isSameScheme = isDeepStrictEqual(scheme, before?.scheme);
  return { scheme, keyring: withSecret(isSameScheme ? kept : null, secret) };
}

/** `given` is the new secret. Without it a key pair is replaced, and a shared secret is kept. */
export function rotateSigning(
  signing: StoredSigning | undefined,
  given: string | undefined,
  overlapMs: number,
  now: number,
): StoredSigning | undefined {
  const path = ["signingSecret"];
  if (!signing?.keyring) {
    if (given === undefined) return signing;
    throw invalidField(path, "is for a destination whose signing has a secret. Leave it out");
  }

  const { scheme, keyring } = signing;
  const byDefault = scheme === "ed25519" ? newPrivateKey() : keyring.secret;
  const secret = given === undefined ? byDefault : unmaskValue(path, given, undefined);
  assertUsable(path, secret, scheme);
  return { scheme, keyring: rotated(keyring, secret, overlapMs, now) };
}

/** What a receiver needs to check a destination's requests. A private key is never shown. */
export function secretsOf({ secret, signing }: Target): Secret {
  if (!signing?.keyring) return { secret };

  const own = signing.keyring.secret;
  return signing.scheme === "ed25519"
    ? { secret, publicKey: publicKeyOf(own) }
    : { secret, signingSecret: own };
}

/** The headers that a scheme always sets, whatever else would. */
export function headerNamesOf({ scheme }: StoredSigning): string[] {
  if (scheme === "ed25519") return [];
  if (scheme === "svix") return SVIX_HEADERS;
  return Object.keys((typeof scheme === "string" ? HMAC_PRESETS[scheme] : scheme).headers);
}

export function assertNoSharedHeader({ signing, headers }: Target): void {
  const shared = signing && headerNamesOf(signing).find((name) => findHeaderName(headers, name));
  if (!shared) return;
  throw invalidField(
    ["headers"],
    `has ${quote(shared)}, which signing sets too. Remove one of them`,
  );
}

function assertUsable(path: string[], secret: string, scheme: StoredSigning["scheme"]): void {
  const problem = problemOfSecret(secret, scheme);
  if (problem) throw invalidField(path, problem);
}

function withoutUndefined<Fields extends object>(fields: Fields): Fields {
  return JSON.parse(JSON.stringify(fields));
}
