/** The parts of an http or https URL as they were typed. Joined, they are the URL again. */
export interface UrlText {
  /** With its `://`. */
  scheme: string;
  /** With its `@`. */
  credentials: string;
  /** With its port. */
  host: string;
  path: string;
  /** With its `?`. */
  query: string;
  /** With its `#`. */
  fragment: string;
}

const PARTS = /^(\w+:\/\/)?([^/\\?#]*@)?([^/\\?#]*)([^?#]*)([^#]*)(.*)$/s;

/** Splits a URL where `URL` does, but changes no character. */
export function splitUrl(url: string): UrlText {
  const [, scheme = "", credentials = "", host = "", path = "", query = "", fragment = ""] =
    PARTS.exec(url) ?? [];
  return { scheme, credentials, host, path, query, fragment };
}

/** Gives a URL the user name and password of `source`, and leaves the rest as it was typed. */
export function withCredentialsOf({ username, password }: URL, url: string): string {
  const { scheme, host, path, query, fragment } = splitUrl(url);
  return `${scheme}${username}${password && `:${password}`}@${host}${path}${query}${fragment}`;
}

/**
 * Whether an unescaped `#`, `/`, `?` or `\` seems to have cut the credentials short. In
 * `http://ops:2024#canary@example.com`, the host is `ops`, and the password is shown as part of the
 * URL. An `@` may also be meant, as in `http://app:3000/hooks?to=ops@example.com`.
 */
export function hasUnescapedCredentials(url: string): boolean {
  const { credentials, host, path, query, fragment } = splitUrl(url);
  const rest = path + query + fragment;
  if (!rest.includes("@")) return false;
  if (fragment.includes("@") || !URL.canParse(url)) return true;

  const beforeAt = rest.slice(0, rest.indexOf("@"));
  const isInParameter = /\?.*=/.test(beforeAt);
  const isSurelyHost = /^(localhost|\d+(\.\d+){3}|\[.*\])(:\d*)?$/i.test(host);
  if (!(credentials + host).includes(":") || isInParameter || isSurelyHost) return false;

  const isInFirstSegment = /^.[^/?]+$/.test(beforeAt);
  return isInFirstSegment || !host.includes(".");
}
