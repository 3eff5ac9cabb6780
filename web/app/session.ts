import { createContext, useContext } from "react";
import type { Client } from "../../src/client/index.ts";
import type { Caller } from "../../src/model/principal.ts";

/** Where the gateway is, with any path prefix that a proxy adds. */
export const GATEWAY_URL = new URL(".", location.href).href.replace(/\/$/, "");

/**
 * The signed-in caller's API client and permissions. The server enforces the permissions, and the
 * app reads them only to hide what would be refused.
 */
export interface Session {
  api: Client;
  caller: Caller;
  isAdmin: boolean;
  /** The caller has a key, and not a portal token. */
  isOperator: boolean;
  /** The caller has an admin key with no tenant. */
  managesAllTenants: boolean;
  /** The caller may manage destinations and replay: an admin key or a portal token. */
  canChange: boolean;
}

export const SessionContext = createContext<Session | null>(null);

export function sessionOf(api: Client, caller: Caller): Session {
  const { scope, tenant } = caller;
  return {
    api,
    caller,
    isAdmin: scope === "admin",
    isOperator: scope !== "portal",
    managesAllTenants: scope === "admin" && tenant === null,
    canChange: scope === "admin" || scope === "portal",
  };
}

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("useSession needs a signed-in page.");
  return session;
}
