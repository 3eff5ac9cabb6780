// A program that uses the generated types. The test copies it beside them, compiles it and runs it.
import createClient from "openapi-fetch";
import type { components, paths } from "./reknock.js";

type Schemas = components["schemas"];

const [baseUrl, key, receiverUrl = ""] = process.argv.slice(2);
const api = createClient<paths>({ baseUrl, headers: { authorization: `Bearer ${key}` } });

const input: Schemas["DestinationInput"] = { url: receiverUrl, retry: { maxAttempts: 3 } };
const created = await api.POST("/v1/destinations", { body: input });
if (created.error) throw new Error(created.error.detail);

const params = { path: { id: created.data.id } };
await api.PATCH("/v1/destinations/{id}", { params, body: { limits: { perSecond: null } } });
await api.POST("/v1/destinations/{id}/rotate-secret", { params });
await api.POST("/v1/events", { params: { query: { type: "order.paid" } }, body: { order: 1042 } });

const listed = await api.GET("/v1/deliveries", { params: { query: { limit: 1 } } });
const deliveries: Schemas["Delivery"][] = listed.data?.data ?? [];

// A field that has a default may be left out.
await api.POST("/v1/replays", { body: { filter: {} } });
const { data: job } = await api.POST("/v1/jobs", { body: { kind: "cancel", filter: {} } });
const cancelled: number | null = job?.kind === "cancel" ? job.result.total : null;

const missing = await api.GET("/v1/events/{id}", { params: { path: { id: "none" } } });
const problem: Schemas["Problem"] | undefined = missing.error;

console.log(JSON.stringify([deliveries[0]?.eventType, cancelled, problem?.code]));

export function mistakes() {
  // @ts-expect-error A destination needs a URL.
  api.POST("/v1/destinations", { body: { description: "Shop" } });
  // @ts-expect-error There is no such status.
  api.GET("/v1/deliveries", { params: { query: { status: "lost" } } });
  // @ts-expect-error It is a boolean.
  api.GET("/v1/destinations", { params: { query: { troubled: "maybe" } } });
  // @ts-expect-error Only the delivery that is read by id has its attempts.
  return deliveries[0]?.attempts;
}
