import type { Destination, Target } from "./destination.ts";
import { MASK, mask } from "./mask.ts";
import type { Signing, StoredSigning } from "./signing.ts";

export type TargetView = Pick<
  Destination,
  "url" | "headers" | "transform" | "signing" | "auth" | "tls"
>;

/** A target as it is read back, with every secret masked. */
export function viewOfTarget(target: Target): TargetView {
  const { transform = null, signing, auth, tls } = target;
  return {
    ...mask(target),
    transform,
    signing: signing ? viewOfSigning(signing) : null,
    auth: auth ? { ...withoutRestriction(auth), clientSecret: MASK } : null,
    tls: tls ? { ...tls, ...(tls.key && { key: MASK }) } : null,
  };
}

function viewOfSigning({ scheme, keyring }: StoredSigning): Signing {
  const described = typeof scheme === "string" ? { preset: scheme } : scheme;
  return keyring ? { ...described, secret: MASK } : described;
}

function withoutRestriction({ publicOnly: _, ...auth }: NonNullable<Target["auth"]>) {
  return auth;
}
