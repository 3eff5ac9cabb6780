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
 * The path and query to send: as they were typed, with `.` and `..` resolved and with escapes for
 * what may not be sent. `URL` would also escape `'` in a query, read `%2e` as a dot and drop a
 * bare `?`.
 */
export function requestTargetOf(url: string): { path: string; query: string } {
  const { path, query } = splitUrl(url);
  const { pathname } = new URL(`http://host${path.replaceAll("%", "%25")}`);
  return {
    path: pathname.replaceAll("%25", "%"),
    query: query.replace(/[^!-~]+|["<>]/g, encodeURIComponent),
  };
}
