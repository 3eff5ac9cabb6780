import { z } from "zod";
import type { AllUseCases } from "../../gateway/use-cases.ts";
import type { Destination } from "../../model/destination.ts";
import { findHeaderName } from "../../model/header-names.ts";
import { headerName, headers, headerValue } from "../../model/target-fields.ts";
import type { Api } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";
import { findEndpoint } from "./lookups.ts";
import { endpointSecret } from "./shapes/endpoint.ts";
import { endpointParams as params } from "./shapes/fields.ts";

const PATH = "/app/:app/endpoint/:endpoint";
const DAY_SECONDS = 24 * 60 * 60;

/** The values of these headers are never shown. */
const SENSITIVE_HEADER =
  /^((proxy-)?authorization|(proxy|www)-authenticate|x-auth-token|x-amz-security-token|cookie)$/i;

const rotation = z.object({
  key: endpointSecret.nullish(),
  gracePeriodSeconds: z
    .int()
    .min(0)
    .max(365 * DAY_SECONDS)
    .nullish(),
});

const headersPatch = z.object({
  headers: z.record(headerName, headerValue.nullable()).default({}),
  deleteHeaders: z.array(z.string()).nullish(),
});

export function endpointSecretRoutes(api: Api): void {
  const config = { portal: true };

  api.get(`${PATH}/secret`, { config, schema: { params } }, async ({ gateway, params }) => {
    const { id } = await findEndpoint(gateway, params);
    return { key: (await gateway.destinations.secret(id)).secret };
  });

  api.post(
    `${PATH}/secret/rotate`,
    { config, schema: { params, headers: idempotencyHeaders, body: rotation.nullish() } },
    async ({ gateway, params, headers, body }, reply) => {
      const { id } = await findEndpoint(gateway, params);
      const overlap = `${body?.gracePeriodSeconds ?? DAY_SECONDS}s`;
      const input = { overlap, secret: body?.key ?? undefined };
      await gateway.destinations.rotateSecret(id, input, readIdempotency(headers));
      return reply.status(204).send();
    },
  );

  api.get(
    `${PATH}/headers`,
    { config: { ...config, scope: "read" }, schema: { params } },
    async ({ gateway, caller, params }) => {
      const destination = await findEndpoint(gateway, params);
      const names = Object.keys(destination.headers);
      const mayRead = caller.scope === "admin" && caller.tenant === null;
      const shown = names.filter((name) => mayRead && !SENSITIVE_HEADER.test(name));
      return {
        headers: shown.length > 0 ? await gateway.destinations.headers(destination.id, shown) : {},
        sensitive: names.filter((name) => !shown.includes(name)),
      };
    },
  );

  api.put(
    `${PATH}/headers`,
    { config, schema: { params, body: z.object({ headers }) } },
    async ({ gateway, params, body }, reply) => {
      const destination = await findEndpoint(gateway, params);
      await patchHeaders(gateway, destination, body.headers, Object.keys(destination.headers));
      return reply.status(204).send();
    },
  );

  api.patch(
    `${PATH}/headers`,
    { config, schema: { params, body: headersPatch } },
    async ({ gateway, params, body }, reply) => {
      const destination = await findEndpoint(gateway, params);
      await patchHeaders(gateway, destination, body.headers, body.deleteHeaders ?? []);
      return reply.status(204).send();
    },
  );
}

function patchHeaders(
  gateway: AllUseCases,
  { id }: Destination,
  given: Record<string, string | null>,
  deleted: string[],
) {
  const removals = deleted
    .filter((name) => !findHeaderName(given, name))
    .map((name) => [name, null]);
  return gateway.destinations.update(id, {
    headers: { ...Object.fromEntries(removals), ...given },
  });
}
