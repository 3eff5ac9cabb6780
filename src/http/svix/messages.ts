import { z } from "zod";
import type { Api } from "../api.ts";
import { historyQuery, toHistoryFilter } from "./history-query.ts";
import { findMessage, findTenant } from "./lookups.ts";
import { readList } from "./paging.ts";
import { showMessage } from "./payloads.ts";
import { appParams, handle, messageParams as params } from "./shapes/fields.ts";

const READ = { scope: "read", portal: true } as const;

const bulkExpunge = z.object({ ids: z.array(handle).max(250).default([]) });

export function messageRoutes(api: Api): void {
  api.get(
    "/app/:app/msg",
    { config: READ, schema: { params: appParams, querystring: historyQuery } },
    async ({ gateway, params, query }) => {
      const filter = toHistoryFilter(await findTenant(gateway, params), query);
      return readList(query, {
        read: (range) => gateway.listings.events(filter, range),
        show: (event) => showMessage(gateway, event, query.with_content),
        bytesOf: ({ size }) => (query.with_content ? size : 0),
      });
    },
  );

  api.get(
    "/app/:app/msg/:message",
    { config: READ, schema: { params, querystring: historyQuery.pick({ with_content: true }) } },
    async ({ gateway, params, query }) =>
      showMessage(gateway, await findMessage(gateway, params), query.with_content),
  );

  api.delete(
    "/app/:app/msg/:message/content",
    { schema: { params } },
    async ({ gateway, params }, reply) => {
      await gateway.events.erasePayload((await findMessage(gateway, params)).id);
      return reply.status(204).send();
    },
  );

  api.post(
    "/app/:app/msg/bulk-expunge",
    { schema: { params: appParams, body: bulkExpunge } },
    async ({ gateway, params, body }) => {
      const tenant = await findTenant(gateway, params);
      const results = new Map<string, "expunged" | "not-found">();
      for (const id of new Set(body.ids)) {
        const event = await gateway.listings.findEvent(tenant, id);
        const hasPayload = event !== null && !event.payloadErased;
        if (hasPayload) await gateway.events.erasePayload(event.id);
        results.set(id, hasPayload ? "expunged" : "not-found");
      }
      return { results: Object.fromEntries(results) };
    },
  );
}
