import { withCredentialsOf } from "./url-text.ts";

/** Replaces a secret in responses. In a request, it means "keep the stored value". */
export const MASK = "********";

/** The parts of a destination that may hold its receiver's credentials. */
export interface Credentials {
  url: string;
  headers: Record<string, string>;
}

export function mask({ url, headers }: Credentials): Credentials {
  const parsed = new URL(url);
  const part = secretPartOf(parsed);
  if (part) parsed[part] = MASK;

  return {
    url: part ? withCredentialsOf(parsed, url) : url,
    headers: Object.fromEntries(Object.keys(headers).map((name) => [name, MASK])),
  };
}

/** Which part of a URL to mask. A user name with no password is treated as a token. */
export function secretPartOf(url: URL): "password" | "username" | null {
  if (url.password) return "password";
  return url.username ? "username" : null;
}
