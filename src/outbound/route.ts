import { hash } from "node:crypto";
import type { SecureContextOptions } from "node:tls";
import type { AllowedNetworks } from "./address-guard.ts";

export type TlsSettings = Pick<SecureContextOptions, "ca" | "cert" | "key">;

/** Everything that decides how a connection is made. */
export interface Route {
  /** Routes with one key share connections and TLS sessions, so it must cover all the fields. */
  key: string;
  /** A name, or an address without brackets. */
  host: string;
  port: number;
  isSecure: boolean;
  allowed: AllowedNetworks;
  /** `key` is empty for the system's authorities and no client certificate. */
  tls: { key: string; settings: TlsSettings };
}

export function routeTo(
  url: URL,
  allowed: AllowedNetworks,
  { ca, cert, key }: TlsSettings = {},
): Route {
  const isSecure = url.protocol === "https:";
  const settings = { ca, cert, key };
  const tlsKey = ca || cert ? hash("sha256", JSON.stringify(settings), "base64") : "";
  return {
    // A URL that a tenant set must not reuse a connection to a private address.
    key: `${url.origin} ${allowed === null ? "public" : "allowed"} ${tlsKey}`,
    ...hostAndPortOf(url),
    isSecure,
    allowed,
    tls: { key: tlsKey, settings },
  };
}

export function hostAndPortOf({ hostname, port, protocol }: URL): Pick<Route, "host" | "port"> {
  return {
    host: hostname.replace(/^\[(.*)\]$/, "$1"),
    port: Number(port || (protocol === "https:" ? 443 : 80)),
  };
}
