import type { FastifyRequest } from "fastify";
import type { Runtime } from "../gateway/gateway.ts";
import { isPortalToken } from "../gateway/portal-links.ts";
import { ReknockError } from "../model/errors.ts";
import { PORTAL_TOKEN_PREFIX } from "../model/portal-token.ts";
import type { Caller } from "../model/principal.ts";
import type { Api } from "./api.ts";

/**
 * Authenticates each request, checks its role against the route's `config`, and sets
 * `request.gateway` to act as that principal. A route that names no role is for admin keys only.
 */
export function requireKey(api: Api, gateway: Runtime): void {
  api.decorateRequest("caller");
  api.decorateRequest("gateway");

  api.addHook("onRequest", async (request) => {
    const caller = await authenticate(request, gateway);

    request.caller = caller;
    request.gateway = gateway.actingAs({ role: caller.scope, tenant: caller.tenant });
  });
}

/** Returns who is calling, or throws if the route is not for them. */
export async function authenticate(request: FastifyRequest, gateway: Runtime): Promise<Caller> {
  const caller = await identify(request, gateway);
  if (!request.is404) assertAllowed(caller, request);
  return caller;
}

async function identify({ headers }: FastifyRequest, gateway: Runtime): Promise<Caller> {
  const key = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  if (!key) throw unauthorized("Send an API key as `Authorization: Bearer KEY`.");

  if (isPortalToken(key)) {
    const link = await gateway.portalLinks.find(key);
    if (!link)
      throw unauthorized("This portal link has expired or was revoked. Ask for a new one.");
    return { scope: "portal", tenant: link.tenant, expiresAt: link.expiresAt };
  }

  const scope = await gateway.keys.scopeOf(key);
  if (scope) return { scope, tenant: null, expiresAt: null };
  if (key.startsWith(PORTAL_TOKEN_PREFIX)) {
    throw unauthorized("This portal link is incomplete. Copy all of it, or ask for a new one.");
  }
  throw unauthorized(
    "This API key is unknown or revoked. Check it, or make one with `reknock keys create`.",
  );
}

function assertAllowed({ scope }: Caller, { routeOptions: { config } }: FastifyRequest): void {
  if (scope === "admin" || scope === config.scope || (scope === "portal" && config.portal)) return;
  if (scope === "portal") {
    throw new ReknockError("forbidden", "A portal link cannot do this. Ask the operator.");
  }

  const needed = config.scope ? `"${config.scope}" or "admin"` : '"admin"';
  throw new ReknockError("forbidden", `This key's scope is "${scope}". Use one with ${needed}.`);
}

function unauthorized(message: string): ReknockError {
  return new ReknockError("unauthorized", message);
}
