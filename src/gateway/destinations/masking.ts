import { invalidField } from "../../model/errors.ts";
import { findHeaderName } from "../../model/header-names.ts";
import { type Credentials, MASK, secretPartOf } from "../../model/mask.ts";
import { withCredentialsOf } from "../../model/url-text.ts";

const NO_STORED_VALUE =
  "is masked, and there is no stored value for it to stand for. Give the real value";

const PARTIAL_MASK = `has part of a mask. Leave exactly ${MASK} to keep the stored value, or replace all of it`;

/** Puts back the stored value wherever a masked one was sent in. */
export function unmask(
  { url, headers }: Credentials,
  stored: Credentials | undefined,
): Credentials {
  const entries = Object.entries(headers).map(([name, value]) => {
    const storedHeaders = stored?.headers ?? {};
    const storedName = findHeaderName(storedHeaders, name);
    const storedValue = storedName && storedHeaders[storedName];
    return [name, unmaskValue(["headers", name], value, storedValue)];
  });
  return { url: unmaskUrl(url, stored?.url), headers: Object.fromEntries(entries) };
}

/** The value of the field at `path`, or the stored one if it is masked. */
export function unmaskValue(path: string[], value: string, stored: string | undefined): string {
  if (isPartialMask(value, stored)) throw invalidField(path, PARTIAL_MASK);
  if (value !== MASK) return value;

  if (stored === undefined) throw invalidField(path, NO_STORED_VALUE);
  return stored;
}

/**
 * Whether a value is a mask with characters deleted or added, which would replace the secret that
 * it stood for. Where nothing is stored, only a long run of asterisks alone is taken for one.
 */
function isPartialMask(value: string, storedValue: string | undefined): boolean {
  if (value === MASK || value === storedValue) return false;
  return (storedValue === undefined ? /^\*{7,}$/ : /\*{4}|^\*{2,}$/).test(value);
}

function unmaskUrl(url: string, storedUrl: string | undefined): string {
  const parsed = new URL(url);
  const part = secretPartOf(parsed);
  if (!part) return url;

  const storedValue = (storedUrl && new URL(storedUrl)[part]) || undefined;
  const refusal = (message: string) =>
    invalidField(["url"], `has a ${part} that ${message}`, `The ${part} in url ${message}.`);
  if (isPartialMask(parsed[part], storedValue)) throw refusal(PARTIAL_MASK);
  if (parsed[part] !== MASK) return url;

  if (storedValue === undefined) throw refusal(NO_STORED_VALUE);
  parsed[part] = storedValue;
  return withCredentialsOf(parsed, url);
}

/**
 * Like `unmask`, but drops stored credentials when the URL moves to another origin. A tenant could
 * otherwise read them by pointing the URL at its own server.
 */
export function unmaskForTenant({ url, headers }: Credentials, stored: Credentials): Credentials {
  if (new URL(url).origin === new URL(stored.url).origin) return unmask({ url, headers }, stored);

  const fresh = Object.entries(headers).filter(([, value]) => value !== MASK);
  return unmask({ url, headers: Object.fromEntries(fresh) }, undefined);
}
