import Fastify from "fastify";
import { addSvixApi } from "../../../src/http/svix/svix-api.ts";

const url = "https://receiver.invalid/";
const period = { since: "2020-01-01T00:00:00Z" };

const APP = "/app/:app";
const ENDPOINT = `${APP}/endpoint/:endpoint`;
const MESSAGE = `${APP}/msg/:message`;

/** For each route, the operation under /v1 whose access it has, and valid input if it needs any. */
const COUNTERPARTS = {
  "GET /health": ["health"],
  "GET /health/ping": ["health"],
  "POST /auth/logout": ["logout"],
  "POST /auth/app-portal-access/:app": ["createPortalLink"],
  "POST /auth/dashboard-access/:app": ["createPortalLink"],
  "GET /background-task/:task": ["getReplay"],

  "GET /app": ["listTenants"],
  "POST /app": ["putTenant", { name: "A", uid: "acme" }],
  [`GET ${APP}`]: ["getTenant"],
  [`PUT ${APP}`]: ["putTenant", { name: "A" }],
  [`PATCH ${APP}`]: ["updateTenant"],
  [`DELETE ${APP}`]: ["deleteTenant"],

  [`GET ${APP}/endpoint`]: ["listDestinations"],
  [`POST ${APP}/endpoint`]: ["createDestination", { url }],
  [`GET ${ENDPOINT}`]: ["getDestination"],
  // It creates what it does not find, unless the body has another uid than the path.
  [`PUT ${ENDPOINT}`]: ["updateDestination", { url, uid: "another" }],
  [`PATCH ${ENDPOINT}`]: ["updateDestination"],
  [`DELETE ${ENDPOINT}`]: ["deleteDestination"],
  [`GET ${ENDPOINT}/secret`]: ["getSecret"],
  [`POST ${ENDPOINT}/secret/rotate`]: ["rotateSecret"],
  [`GET ${ENDPOINT}/headers`]: ["getDestination"],
  [`PUT ${ENDPOINT}/headers`]: ["updateDestination", { headers: {} }],
  [`PATCH ${ENDPOINT}/headers`]: ["updateDestination"],
  [`GET ${ENDPOINT}/stats`]: ["getDestinationCounts"],
  [`POST ${ENDPOINT}/recover`]: ["createReplay", period],
  [`POST ${ENDPOINT}/replay-missing`]: ["backfillDestination", period],
  [`POST ${ENDPOINT}/send-example`]: ["testDestination", { eventType: "thing.happened" }],
  [`GET ${ENDPOINT}/msg`]: ["listDeliveries"],

  [`GET ${APP}/msg`]: ["listEvents"],
  [`POST ${APP}/msg`]: ["sendEvent", { eventType: "a", payload: {} }],
  [`POST ${APP}/msg/bulk-expunge`]: ["erasePayload"],
  [`GET ${MESSAGE}`]: ["getPayload"],
  [`DELETE ${MESSAGE}/content`]: ["erasePayload"],
  [`GET ${MESSAGE}/endpoint`]: ["listDeliveries"],
  [`POST ${MESSAGE}/endpoint/:endpoint/resend`]: ["replayDelivery"],

  [`GET ${APP}/attempt/endpoint/:endpoint`]: ["getDelivery"],
  [`GET ${APP}/attempt/msg/:message`]: ["getDelivery"],
  [`GET ${MESSAGE}/attempt`]: ["getDelivery"],
  [`GET ${MESSAGE}/endpoint/:endpoint/attempt`]: ["getDelivery"],
  [`GET ${MESSAGE}/attempt/:attempt`]: ["getDelivery"],
  [`DELETE ${MESSAGE}/attempt/:attempt/content`]: ["eraseResponses"],

  "GET /event-type": ["listEventTypes"],
  "POST /event-type": ["putEventType"],
  "GET /event-type/:name": ["getEventType"],
  "PUT /event-type/:name": ["putEventType"],
  "PATCH /event-type/:name": ["putEventType"],
  "DELETE /event-type/:name": ["deleteEventType"],
};

/** The collection under /v1 that each parameter names an item of. */
const COLLECTIONS = {
  app: "tenants",
  endpoint: "destinations",
  message: "events",
  attempt: "deliveries",
  task: "replays",
  name: "event-types",
};

let registered;

/** The routes are not in the OpenAPI document, so they are read as a server registers them. */
async function readRegistered(runtime) {
  const routes = [];
  const api = Fastify().addHook("onRoute", ({ method, url }) => {
    if (method !== "HEAD") routes.push([method, url.replace("/api/v1", "")]);
  });
  await addSvixApi(api, runtime, () => "");
  return routes;
}

/**
 * Each route of the Svix API, with the ids that its path asks for. With `ownTenant`, the path names
 * that application, whoever the other ids belong to.
 */
export async function svixRoutesOf(gateway, ids, ownTenant) {
  registered ??= await readRegistered(gateway.runtime);
  const attempt = ids.deliveries && `${ids.deliveries.replace("dlv", "atmpt")}_1`;
  const values = { ...ids, deliveries: attempt, tenants: ownTenant ?? ids.tenants };

  return registered.map(([method, template]) => {
    const label = `${method} ${template}`;
    if (!COUNTERPARTS[label]) throw new Error(`${label} has no counterpart under /v1.`);

    const [name, body] = COUNTERPARTS[label];
    const collections = [...template.matchAll(/:(\w+)/g)].map(([, name]) => COLLECTIONS[name]);
    const path = template.replace(/:(\w+)/g, (_, name) => values[COLLECTIONS[name]] ?? "none");
    return {
      name,
      label,
      method,
      body,
      path: `/api/v1${path}`,
      collections: collections.filter((one) => !ownTenant || one !== "tenants"),
      missingStatus: ownTenant && label === `PUT ${ENDPOINT}` ? 422 : 404,
    };
  });
}
