/** A secret, and the earlier ones that stay valid until their overlap ends. */
export interface Keyring {
  secret: string;
  retiring: { secret: string; until: number }[];
}

const MAX_RETIRING_SECRETS = 4;

/** The secrets that are valid at a time, the current one first. */
export function secretsAt({ secret, retiring }: Keyring, now: number): string[] {
  return [secret, ...retiring.filter(({ until }) => until > now).map((old) => old.secret)];
}

/**
 * Rotates to a new secret. All earlier ones expire within the overlap, so zero revokes them now.
 */
export function rotated(keyring: Keyring, secret: string, overlapMs: number, now: number): Keyring {
  const retiring = [{ secret: keyring.secret, until: Infinity }, ...keyring.retiring]
    .map((old) => ({ secret: old.secret, until: Math.min(old.until, now + overlapMs) }))
    .filter((old) => old.until > now && old.secret !== secret)
    .slice(0, MAX_RETIRING_SECRETS);
  return { secret, retiring };
}

/**
 * Sets a secret with no overlap: if it differs from the current one, all earlier ones are dropped.
 */
export function withSecret(before: Keyring | null | undefined, secret: string): Keyring {
  return { secret, retiring: before?.secret === secret ? before.retiring : [] };
}
