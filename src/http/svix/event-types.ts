import { z } from "zod";
import type { AllUseCases } from "../../gateway/use-cases.ts";
import { codeOf } from "../../model/errors.ts";
import type { EventType } from "../../model/event-type.ts";
import { eventType } from "../../model/fields.ts";
import type { Api } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";
import { orderedPageQuery, readList } from "./paging.ts";
import {
  eventTypeIn,
  eventTypePatch,
  eventTypeUpdate,
  toCatalogueFields,
  toSvixEventType,
} from "./shapes/event-type.ts";
import { flag } from "./shapes/fields.ts";
import { patched } from "./shapes/patches.ts";

const READ = { scope: "read", portal: true } as const;
const WRITE = { refusesTenantKeys: true };

const params = z.object({ name: eventType });

const listQuery = orderedPageQuery("ascending").extend({
  include_archived: flag(false),
  with_content: flag(false),
});

export function eventTypeRoutes(api: Api): void {
  api.get("/event-type", { config: READ, schema: { querystring: listQuery } }, (request) => {
    const { gateway, query } = request;
    return readList(query, {
      read: (range) => gateway.listings.eventTypes(query.include_archived, range),
      show: (type) => toSvixEventType(query.with_content ? type : { ...type, schema: null }),
    });
  });

  api.post(
    "/event-type",
    { config: WRITE, schema: { headers: idempotencyHeaders, body: eventTypeIn } },
    async ({ gateway, headers, body }, reply) => {
      const fields = toCatalogueFields(body, null);
      const created = await gateway.createEventType(body.name, fields, readIdempotency(headers));
      return reply.status(201).send(toSvixEventType(created));
    },
  );

  api.get("/event-type/:name", { config: READ, schema: { params } }, async ({ gateway, params }) =>
    toSvixEventType(await gateway.eventTypes.get(params.name)),
  );

  api.put(
    "/event-type/:name",
    { config: WRITE, schema: { params, body: eventTypeUpdate } },
    async ({ gateway, params: { name }, body }, reply) => {
      const before = await findEventType(gateway, name);
      const saved = await gateway.eventTypes.put(name, toCatalogueFields(body, before));
      return reply.status(before ? 200 : 201).send(toSvixEventType(saved));
    },
  );

  api.patch(
    "/event-type/:name",
    { config: WRITE, schema: { params, body: eventTypePatch } },
    async ({ gateway, params: { name }, body }) => {
      const before = await gateway.eventTypes.get(name);
      const fields = toCatalogueFields(patched(toSvixEventType(before), body), before);
      return toSvixEventType(await gateway.eventTypes.put(name, fields));
    },
  );

  api.delete(
    "/event-type/:name",
    { config: WRITE, schema: { params, querystring: z.object({ expunge: flag(false) }) } },
    async ({ gateway: { eventTypes }, params: { name }, query }, reply) => {
      if (query.expunge) await eventTypes.delete(name);
      else await eventTypes.put(name, { ...(await eventTypes.get(name)), archived: true });
      return reply.status(204).send();
    },
  );
}

function findEventType({ eventTypes }: AllUseCases, name: string): Promise<EventType | null> {
  return eventTypes.get(name).catch((error) => {
    if (codeOf(error) === "not_found") return null;
    throw error;
  });
}
