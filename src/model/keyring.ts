/** A secret, and the earlier ones that count beside it until their overlap ends. */
export interface Keyring {
  secret: string;
  retiring: { secret: string; until: number }[];
}

const MAX_RETIRING_SECRETS = 4;

/** The current one first. */
export function secretsAt({ secret, retiring }: Keyring, now: number): string[] {
  return [secret, ...retiring.filter(({ until }) => until > now).map((old) => old.secret)];
}

/** No earlier secret outlasts the overlap, so an overlap of zero shuts out a leaked one at once. */
export function rotated(keyring: Keyring, secret: string, overlapMs: number, now: number): Keyring {
  const retiring = [{ secret: keyring.secret, until: Infinity }, ...keyring.retiring]
    .map((old) => ({ secret: old.secret, until: Math.min(old.until, now + overlapMs) }))
    .filter((old) => old.until > now && old.secret !== secret)
    .slice(0, MAX_RETIRING_SECRETS);
  return { secret, retiring };
}

/** A secret that is set outright replaces the earlier ones at once. */
export function withSecret(before: Keyring | null | undefined, secret: string): Keyring {
  return { secret, retiring: before?.secret === secret ? before.retiring : [] };
}
