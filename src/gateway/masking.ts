import type { Target } from "../model/destination.ts";
import { ReknockError } from "../model/errors.ts";
import { MASK } from "../model/mask.ts";
import { withCredentialsOf } from "../model/url-text.ts";

export type Credentials = Pick<Target, "url" | "headers">;

export function mask({ url, headers }: Credentials): Credentials {
  const parsed = new URL(url);
  const part = secretPartOf(parsed);
  if (part) parsed[part] = MASK;

  return {
    url: part ? withCredentialsOf(parsed, url) : url,
    headers: Object.fromEntries(Object.keys(headers).map((name) => [name, MASK])),
  };
}

/** Puts back the stored value wherever a masked one was sent in. */
export function unmask(
  { url, headers }: Credentials,
  stored: Credentials | undefined,
): Credentials {
  const entries = Object.entries(headers).map(([name, value]) => {
    if (value !== MASK) return [name, value];
    const storedHeaders = stored?.headers ?? {};
    const storedName = findHeaderName(storedHeaders, name);
    return [name, storedName ? storedHeaders[storedName] : noStoredValue(`headers.${name}`)];
  });
  return { url: unmaskUrl(url, stored?.url), headers: Object.fromEntries(entries) };
}

/** Finds a header's name as `headers` spells it, ignoring case. */
export function findHeaderName(headers: Record<string, unknown>, name: string): string | undefined {
  return Object.keys(headers).find((other) => other.toLowerCase() === name.toLowerCase());
}

function unmaskUrl(url: string, storedUrl: string | undefined): string {
  const parsed = new URL(url);
  const part = secretPartOf(parsed);
  if (!part || parsed[part] !== MASK) return url;

  parsed[part] = (storedUrl && new URL(storedUrl)[part]) || noStoredValue(`The ${part} in url`);
  return withCredentialsOf(parsed, url);
}

/** Which part of a URL to mask. A user name with no password is treated as a token. */
function secretPartOf(url: URL): "password" | "username" | null {
  if (url.password) return "password";
  return url.username ? "username" : null;
}

function noStoredValue(subject: string): never {
  throw new ReknockError(
    "invalid_request",
    `${subject} is masked, and there is no stored value for it to stand for. Give the real value.`,
  );
}

/**
 * Like `unmask`, but drops stored credentials when the URL moves to another origin. A tenant could
 * otherwise read them by pointing the URL at its own server.
 */
export function unmaskForPortal({ url, headers }: Credentials, stored: Credentials): Credentials {
  if (new URL(url).origin === new URL(stored.url).origin) return unmask({ url, headers }, stored);

  const fresh = Object.entries(headers).filter(([, value]) => value !== MASK);
  return unmask({ url, headers: Object.fromEntries(fresh) }, undefined);
}
