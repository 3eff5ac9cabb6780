import { randomUUID } from "node:crypto";
import type { FastifyRequest } from "fastify";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { CACHE_TTL_MS } from "../../gateway/keys.ts";
import type { Outline } from "../../model/json/outline.ts";
import type { Api } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";
import { traceHeaders } from "../trace-headers.ts";
import { findOrCreateTenant } from "./application-creation.ts";
import { RawJson } from "./payloads.ts";
import { appParams, flag } from "./shapes/fields.ts";
import { type MessageIn, messageIn, toEventInput, toMessage } from "./shapes/message.ts";

/** Room for a message's other fields, beside a payload of the largest size. */
const ENVELOPE_BYTES = 64 * 1024;

const MAX_CACHED_APPLICATIONS = 10_000;

const MESSAGE_OUTLINE: Outline = {
  fields: {
    ...Object.fromEntries(Object.keys(messageIn.shape).map((name) => [name, { isWhole: true }])),
    payload: { isRaw: true },
    transformationsParams: {
      fields: { rawPayload: { mayBeBytes: true }, headers: { isWhole: true } },
    },
  },
};

export function createMessageRoute(api: Api, maxPayload: number): void {
  const tenantOf = cachedTenants();

  api.post(
    "/app/:app/msg",
    {
      config: { scope: "send", outline: MESSAGE_OUTLINE },
      bodyLimit: maxPayload + ENVELOPE_BYTES,
      schema: {
        params: appParams,
        querystring: z.object({ with_content: flag(true) }),
        headers: idempotencyHeaders.extend(traceHeaders),
        body: messageIn,
      },
    },
    async (request, reply) => {
      const { gateway, params, query, headers, body } = request;
      const input = toEventInput(await tenantOf(request, params.app, body), body);
      input.traceparent = headers.traceparent;
      input.tracestate = headers.tracestate;
      const payload = query.with_content ? new RawJson(body.payload) : {};

      // With no key of its own, a request is no retry, so an `eventId` that is in use is a conflict.
      const requestId =
        readIdempotency(headers).idempotencyKey || (body.eventId ? randomUUID() : undefined);
      // `payload` was checked with the request, and Svix sends any raw payload under any label.
      const { id } = await gateway.events.sendOnce(input, { requestId, trustsContentType: true });

      const event = { ...input, id, idempotencyKey: body.eventId ?? null };
      return reply.status(202).send(toMessage(event, payload));
    },
  );
}

/**
 * Keeps a lookup off the path of each message. Deleting a tenant waits as long as an entry lasts.
 * The entries are promises, so that concurrent requests share a lookup.
 */
function cachedTenants() {
  const names = new LRUCache<string, Promise<string>>({
    max: MAX_CACHED_APPLICATIONS,
    ttl: CACHE_TTL_MS,
  });

  return function tenantOf({ gateway, caller }: FastifyRequest, app: string, body: MessageIn) {
    const key = `${caller.tenant ?? ""}\n${app}`;
    const find = () => findOrCreateTenant(gateway, app, body.application);
    const cached = names.get(key);
    // A lookup that failed says nothing of this request, which may bring its application along.
    if (cached) return cached.catch(find);

    const found = find();
    names.set(key, found);
    found.catch(() => names.delete(key));
    return found;
  };
}
