import type { Target } from "../model/destination.ts";
import { ReknockError } from "../model/errors.ts";
import { MASK } from "../model/mask.ts";

export type Credentials = Pick<Target, "url" | "headers">;

export function mask({ url, headers }: Credentials): Credentials {
  const parsed = new URL(url);
  const part = secretPartOf(parsed);
  if (part) parsed[part] = MASK;

  return {
    url: part ? parsed.href : url,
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

/** How `headers` spells a name, since case does not tell header names apart. */
export function findHeaderName(headers: Record<string, unknown>, name: string): string | undefined {
  return Object.keys(headers).find((other) => other.toLowerCase() === name.toLowerCase());
}

function unmaskUrl(url: string, storedUrl: string | undefined): string {
  const parsed = new URL(url);
  const part = secretPartOf(parsed);
  if (!part || parsed[part] !== MASK) return url;

  parsed[part] = (storedUrl && new URL(storedUrl)[part]) || noStoredValue(`The ${part} in url`);
  return parsed.href;
}

/** A user name with no password is a token. */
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

/** No stored credential follows a URL to another origin, where the tenant could read it. */
export function unmaskForPortal({ url, headers }: Credentials, stored: Credentials): Credentials {
  if (new URL(url).origin === new URL(stored.url).origin) return unmask({ url, headers }, stored);

  const fresh = Object.entries(headers).filter(([, value]) => value !== MASK);
  return unmask({ url, headers: Object.fromEntries(fresh) }, undefined);
}
