import * as names from "./example-names.ts";
import type { Audience, IdLookup, Parameter } from "./types.ts";

type IdExample = Pick<Parameter, "description" | "example" | "x-example-from">;

const PUT_IDS: Record<string, string> = {
  destinations: names.PUT_DESTINATION_ID,
  sources: names.PUT_SOURCE_ID,
};

const NAMES: Record<string, string> = { tenants: names.TENANT, "event-types": names.EVENT_TYPE };

/**
 * The example for the id in a path. Most ids are generated, so it says where to look one up. A
 * route that reads takes the newest. A route that changes takes only what another example made.
 */
export function idExample(
  method: string,
  path: string,
  operationId: string,
  audience: Audience,
): IdExample | undefined {
  const collection = path.split("/")[2] ?? "";
  const name = NAMES[collection];
  if (name) return { description: "Its name.", example: name };
  if (method === "put") return { description: "An id of your own.", example: PUT_IDS[collection] };

  const made = madeByExamples(audience);
  const own = made[operationId] ?? made[collection];
  if (method !== "get") return own;

  const listed = path.startsWith("/in/") ? "sources" : collection;
  const newest = { list: `/v1/${listed}?limit=1` };
  return { ...own, description: "For example, the newest one.", "x-example-from": newest };
}

/** By the collection in the path, or by `operationId` for a route that needs something else. */
function madeByExamples(audience: Audience): Record<string, IdExample> {
  const isPortal = audience === "portal";
  const tenant = isPortal ? "" : `tenant=${names.TENANT}&`;
  const eventType = isPortal ? names.TEST_EVENT_TYPE : names.EVENT_TYPE;
  const sending = isPortal ? "Send a test event" : "Send an event";
  const deliveries = `/v1/deliveries?${tenant}eventType=${eventType}&limit=1`;
  const sources = `/v1/sources?tenant=${names.TENANT}`;

  return {
    destinations: madeBy(
      "Create a destination",
      { list: `/v1/destinations?${tenant}search=${encodeURIComponent(names.DESCRIPTION)}` },
      isPortal ? undefined : names.DESTINATION_ID,
    ),
    events: madeBy(sending, { list: `/v1/events?${tenant}type=${eventType}&limit=1` }),
    deliveries: madeBy(sending, { list: deliveries }),
    retryDelivery: madeBy(sending, { list: `${deliveries}&status=pending` }),
    replays: madeBy("Start a bulk replay", {
      list: "/v1/replays?status=running",
      where: { filter: isPortal ? { eventType } : { tenant: names.TENANT } },
    }),
    jobs: madeBy("Start a purge or a bulk cancel", {
      list: "/v1/jobs?status=running",
      where: { filter: { tenant: names.TENANT } },
    }),
    sources: madeBy(
      "Create a source",
      { list: sources, where: { provider: "github" } },
      names.SOURCE_ID,
    ),
    receiveFromProvider: madeBy(
      "Create or replace a source",
      { list: sources, where: { provider: "none" } },
      names.PUT_SOURCE_ID,
    ),
    keys: madeBy("Create an API key", { list: `/v1/keys?${tenant}limit=1` }),
    "portal-links": madeBy("Create a link", { list: `/v1/portal-links?${tenant}limit=1` }),
  };
}

function madeBy(summary: string, lookup: IdLookup, example?: string): IdExample {
  const description = `For example, the one made by "${summary}".`;
  return { description, example, "x-example-from": lookup };
}
