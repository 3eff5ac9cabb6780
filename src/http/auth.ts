import type { FastifyRequest } from "fastify";
import type { Keys } from "../gateway/keys.ts";
import { ReknockError } from "../model/errors.ts";

/** A route that names no scope is for admin keys alone. */
export async function authorize(request: FastifyRequest, keys: Keys): Promise<void> {
  const key = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
  if (!key) {
    throw new ReknockError("unauthorized", "Send an API key as `Authorization: Bearer KEY`.");
  }

  const scope = await keys.scopeOf(key);
  if (!scope) {
    throw new ReknockError(
      "unauthorized",
      "This API key is unknown or revoked. Check it, or make one with `reknock keys create`.",
    );
  }

  const allowed = request.routeOptions.config.scope;
  if (scope !== "admin" && scope !== allowed && !request.is404) {
    const needed = allowed ? `"${allowed}" or "admin"` : '"admin"';
    throw new ReknockError("forbidden", `This key's scope is "${scope}". Use one with ${needed}.`);
  }
}
