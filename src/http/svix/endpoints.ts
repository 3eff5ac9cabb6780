import type { AllUseCases } from "../../gateway/use-cases.ts";
import type { Destination } from "../../model/destination.ts";
import type { IdempotencyOptions } from "../../model/idempotency.ts";
import type { Api } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";
import { withUidOfPath } from "./application-creation.ts";
import { findEndpoint, findOrCreate, findTenant } from "./lookups.ts";
import { orderedPageQuery, readList } from "./paging.ts";
import {
  type EndpointIn,
  endpointIn,
  endpointPatch,
  endpointUpdate,
  SVIX_RETRY,
  statusActionFor,
  toDestinationInput,
  toDestinationPatch,
  toEndpoint,
} from "./shapes/endpoint.ts";
import { appParams, endpointParams as params } from "./shapes/fields.ts";
import { patched } from "./shapes/patches.ts";

const READ = { scope: "read", portal: true } as const;
const WRITE = { portal: true };

export function endpointRoutes(api: Api): void {
  api.get(
    "/app/:app/endpoint",
    { config: READ, schema: { params: appParams, querystring: orderedPageQuery("descending") } },
    async ({ gateway, params, query }) => {
      const tenant = await findTenant(gateway, params);
      return readList(query, {
        read: (range) => gateway.listings.destinations(tenant, range),
        show: toEndpoint,
      });
    },
  );

  api.post(
    "/app/:app/endpoint",
    { config: WRITE, schema: { params: appParams, headers: idempotencyHeaders, body: endpointIn } },
    async ({ gateway, params, headers, body }, reply) => {
      const tenant = await findTenant(gateway, params);
      const created = await create(gateway, tenant, body, readIdempotency(headers));
      return reply.status(201).send(toEndpoint(created));
    },
  );

  api.get(
    "/app/:app/endpoint/:endpoint",
    { config: READ, schema: { params } },
    async ({ gateway, params }) => toEndpoint(await findEndpoint(gateway, params)),
  );

  api.put(
    "/app/:app/endpoint/:endpoint",
    { config: WRITE, schema: { params, body: endpointUpdate } },
    async ({ gateway, params, body }, reply) => {
      const tenant = await findTenant(gateway, params);
      const { found, isNew } = await findOrCreate(
        () => gateway.listings.findDestination(tenant, params.endpoint),
        () => create(gateway, tenant, withUidOfPath(body, params.endpoint)),
      );
      return isNew ? reply.status(201).send(toEndpoint(found)) : replace(gateway, found, body);
    },
  );

  api.patch(
    "/app/:app/endpoint/:endpoint",
    { config: WRITE, schema: { params, body: endpointPatch } },
    async ({ gateway, params, body }) => {
      const before = await findEndpoint(gateway, params);
      return replace(gateway, before, patched(toEndpoint(before), body));
    },
  );

  api.delete(
    "/app/:app/endpoint/:endpoint",
    { config: WRITE, schema: { params } },
    async ({ gateway, params }, reply) => {
      await gateway.destinations.delete((await findEndpoint(gateway, params)).id);
      return reply.status(204).send();
    },
  );
}

function create(
  { destinations }: AllUseCases,
  tenant: string,
  input: EndpointIn,
  options: IdempotencyOptions = {},
): Promise<Destination> {
  return destinations.createWithRetry(toDestinationInput(tenant, input), SVIX_RETRY, options);
}

async function replace({ destinations }: AllUseCases, before: Destination, input: EndpointIn) {
  const saved = await destinations.update(before.id, toDestinationPatch(input, before));
  const action = statusActionFor(input, saved);
  return toEndpoint(action ? await destinations[action](saved.id) : saved);
}
