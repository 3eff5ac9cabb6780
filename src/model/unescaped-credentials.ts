import { splitUrl } from "./url-text.ts";

export const UNESCAPED_CREDENTIALS =
  "seems to have a password or user name that is not escaped. In those, write # as %23, " +
  "/ as %2F, ? as %3F, \\ as %5C and @ as %40. After the host, write @ as %40";

/** As in `?word@` or `\word@`, but not `?to=ops@`. */
const CUT_AT_QUERY_OR_BACKSLASH = /^[?\\][^=]*@/;

/** As in `/word@app:3000`, `/word@example.com/` or `/word@10.0.0.1/`, but not `/a@b`. */
const CUT_AT_SLASH = /^\/[^/?]+@([\w.-]+:\d|[\w.-]+\.[a-z]+\/|\d+(\.\d+){3}\/)/i;

/** A host that could be a user name and the start of a password, as `ops:2024` could. */
const ONE_WORD_HOST = /^(?!localhost\b)[\w-]+(:\d+)?$/i;

/**
 * Whether an unescaped `#`, `/`, `?` or `\` has probably cut the credentials short. In
 * `http://ops:2024#word@example.com`, the host is `ops`, and the password is shown as part of the
 * URL. An `@` is also legal in a path or query, so a URL gets the benefit of the doubt.
 */
export function hasUnescapedCredentials(url: string): boolean {
  const { credentials, host, path, query, fragment } = splitUrl(url);
  const rest = path + query + fragment;
  if (!rest.includes("@")) return false;

  // A fragment is never sent, and a colon with no valid port after it has no other use.
  if (fragment.includes("@") || host.endsWith(":") || !URL.canParse(url)) return true;

  const mayHavePassword = credentials.includes(":") || /:\d+$/.test(host);
  if (!mayHavePassword) return false;

  return (
    CUT_AT_QUERY_OR_BACKSLASH.test(rest) || (ONE_WORD_HOST.test(host) && CUT_AT_SLASH.test(rest))
  );
}
