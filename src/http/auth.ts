import type { FastifyRequest } from "fastify";
import type { Identity } from "../gateway/authenticator.ts";
import type { Runtime } from "../gateway/gateway.ts";
import { isPortalToken } from "../gateway/portal-links.ts";
import { ReknockError } from "../model/errors.ts";
import { PORTAL_TOKEN_PREFIX } from "../model/portal-token.ts";
import type { Api } from "./api.ts";

/** A body may take minutes to arrive, and its key may be revoked meanwhile. */
const RECHECK_AFTER_MS = 1000;

/**
 * Authenticates each request, checks its role against the route's `config`, and sets
 * `request.gateway` to act as that principal. A route that names no role is for admin keys only.
 */
export function requireKey(api: Api, gateway: Runtime): void {
  api.decorateRequest("caller");
  api.decorateRequest("gateway");
  api.decorateRequest("authenticatedAt", 0);

  api.addHook("onRequest", async (request) => {
    const { scope, tenant, expiresAt, actor } = await authenticate(request, gateway);

    request.caller = { scope, tenant, expiresAt };
    request.gateway = gateway.actingAs({ role: scope, tenant, actor });
    request.authenticatedAt = performance.now();
  });

  api.addHook("preValidation", (request, _reply, done) => {
    if (performance.now() - request.authenticatedAt < RECHECK_AFTER_MS) done();
    else authenticate(request, gateway).then(() => done(), done);
  });
}

/** Returns who is calling, or throws if the route is not for them. */
export async function authenticate(request: FastifyRequest, gateway: Runtime): Promise<Identity> {
  const caller = await identify(request, gateway);
  if (!request.is404) assertAllowed(caller, request);
  return caller;
}

async function identify(
  { headers }: FastifyRequest,
  { authenticator }: Runtime,
): Promise<Identity> {
  const key = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  if (!key) throw unauthorized("Send an API key as `Authorization: Bearer KEY`.");

  if (isPortalToken(key)) {
    const link = await authenticator.identifyToken(key);
    if (link) return link;
    throw unauthorized("This portal link has expired or was revoked. Ask for a new one.");
  }

  const identity = await authenticator.identifyKey(key);
  if (identity) return identity;
  if (key.startsWith(PORTAL_TOKEN_PREFIX)) {
    throw unauthorized("This portal link is incomplete. Copy all of it, or ask for a new one.");
  }
  throw unauthorized(
    "This API key is unknown or revoked, or has expired. Check it, or make one with `reknock keys create`.",
  );
}

function assertAllowed(
  { scope, tenant }: Identity,
  { routeOptions: { config } }: FastifyRequest,
): void {
  if (scope === "portal") {
    if (config.portal) return;
    throw new ReknockError("forbidden", "A portal link cannot do this. Ask the operator.");
  }
  if (tenant !== null && config.refusesTenantKeys) {
    throw new ReknockError("forbidden", "A tenant's key cannot do this. Use a key with no tenant.");
  }

  const scopes = [config.scope ?? [], "admin"].flat();
  if (scopes.includes(scope)) return;
  const needed = scopes.map((name) => `"${name}"`).join(" or ");
  throw new ReknockError("forbidden", `This key's scope is "${scope}". Use one with ${needed}.`);
}

function unauthorized(message: string): ReknockError {
  return new ReknockError("unauthorized", message);
}
