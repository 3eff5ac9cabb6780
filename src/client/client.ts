import type { z } from "zod";
import type * as delivery from "../model/delivery.ts";
import type * as destination from "../model/destination.ts";
import type * as event from "../model/event.ts";
import type { Page, pageQuery } from "../model/page.ts";
import type * as portal from "../model/portal-link.ts";
import type { Caller } from "../model/principal.ts";
import type { Purge, PurgeInput } from "../model/purge.ts";
import type { Replay, ReplayInput, replayQuery } from "../model/replay.ts";
import type { RetryPolicy } from "../model/retry-policy.ts";
import type * as source from "../model/source.ts";
import type { CountQuery, Counts, LaneReport, Status } from "../model/status.ts";
import { ApiError } from "./errors.ts";
import { sendMethods } from "./sending.ts";
import { type ClientOptions, Transport } from "./transport.ts";

export type Client = ReturnType<typeof createClient>;

/** A typed client of a gateway's API. It needs only `fetch`, so it also runs in a browser. */
export function createClient(options: ClientOptions) {
  const api = new Transport(options);
  return {
    events: { ...sendMethods(api, options.sendRetries), ...eventMethods(api) },
    destinations: destinationMethods(api),
    deliveries: deliveryMethods(api),
    replays: replayMethods(api),
    sources: sourceMethods(api),
    portalLinks: portalLinkMethods(api),
    reports: {
      status: () => api.json<Status>("GET", "/status"),
      counts: (query?: CountQuery, destinationId?: string) => {
        const base =
          destinationId === undefined ? "" : resourcePath("/destinations", destinationId);
        return api.json<Counts>("GET", `${base}/counts`, { query });
      },
    },
    /** The scope of this client's own key. */
    caller: () => api.json<Caller>("GET", "/caller"),
  };
}

function eventMethods(api: Transport) {
  const path = "/events";
  return {
    ...readMethods<event.Event, z.input<typeof event.eventQuery>>(api, path),
    payload: (id: string) => api.bytes(resourcePath(path, id, "payload")),
    deliver: (id: string, destinationId: string) =>
      api.json<delivery.Delivery>("POST", resourcePath(path, id, "deliveries"), {
        json: { destinationId },
      }),
    purge: (json: PurgeInput) => api.json<Purge>("POST", `${path}/purge`, { json, isBulk: true }),
  };
}

function destinationMethods(api: Transport) {
  type Destination = destination.Destination;
  const path = "/destinations";
  const action = (name: string) => (id: string) =>
    api.json<Destination>("POST", resourcePath(path, id, name));

  return {
    ...readMethods<Destination, z.input<typeof destination.destinationQuery>>(api, path),
    create: (json: destination.DestinationInput) =>
      api.json<destination.CreatedDestination>("POST", path, { json }),
    put: (id: string, json: destination.DestinationInput) =>
      api.json<Destination | destination.CreatedDestination>("PUT", resourcePath(path, id), {
        json,
      }),
    update: (id: string, json: destination.DestinationPatch) =>
      api.json<Destination>("PATCH", resourcePath(path, id), { json }),
    delete: (id: string) => api.json<void>("DELETE", resourcePath(path, id)),
    pause: action("pause"),
    resume: action("resume"),
    retry: action("retry"),
    test: (id: string) => api.json<event.Receipt>("POST", resourcePath(path, id, "test")),
    secret: (id: string) => api.json<{ secret: string }>("GET", resourcePath(path, id, "secret")),
    rotateSecret: (id: string, json: z.input<typeof destination.rotationInput> = {}) =>
      api.json<{ secret: string }>("POST", resourcePath(path, id, "rotate-secret"), { json }),
    lane: (id: string) => api.json<LaneReport>("GET", resourcePath(path, id, "lane")),
    transitions: (id: string, query?: z.input<typeof pageQuery>) =>
      api.json<Page<destination.Transition>>("GET", resourcePath(path, id, "transitions"), {
        query,
      }),
    retryPolicy: (id: string) =>
      api.json<RetryPolicy>("GET", resourcePath(path, id, "retry-policy")),
    async retryPolicyMarkdown(id: string): Promise<string> {
      const query = { format: "markdown" };
      return new TextDecoder().decode(
        await api.bytes(resourcePath(path, id, "retry-policy"), { query }),
      );
    },
  };
}

function deliveryMethods(api: Transport) {
  const path = "/deliveries";
  const action = (name: string) => (id: string) =>
    api.json<delivery.Delivery>("POST", resourcePath(path, id, name));

  return {
    ...listMethods<delivery.Delivery, z.input<typeof delivery.deliveryQuery>>(api, path),
    get: (id: string) => api.json<delivery.DeliveryDetail>("GET", resourcePath(path, id)),
    replay: action("replay"),
    retry: action("retry"),
    cancel: action("cancel"),
    cancelMany: (json: delivery.BulkCancelInput) =>
      api.json<delivery.Total>("POST", `${path}/cancel`, { json, isBulk: true }),
    deadLetterSummary: async (query?: delivery.DeliveryFilter) =>
      (await api.json<{ data: delivery.Cause[] }>("GET", "/dead-letters/summary", { query })).data,
  };
}

function replayMethods(api: Transport) {
  const path = "/replays";

  function create(json: ReplayInput & { dryRun: true }): Promise<delivery.Total>;
  function create(json: ReplayInput & { dryRun?: false }): Promise<Replay>;
  function create(json: ReplayInput): Promise<Replay | delivery.Total> {
    return api.json("POST", path, { json });
  }

  return {
    ...readMethods<Replay, z.input<typeof replayQuery>>(api, path),
    create,
    cancel: (id: string) => api.json<Replay>("POST", resourcePath(path, id, "cancel")),
  };
}

function sourceMethods(api: Transport) {
  type Source = source.Source;
  const path = "/sources";
  return {
    ...readMethods<Source, z.input<typeof source.sourceQuery>>(api, path),
    create: (json: source.SourceInput) => api.json<Source>("POST", path, { json }),
    put: (id: string, json: source.SourceInput) =>
      api.json<Source>("PUT", resourcePath(path, id), { json }),
    update: (id: string, json: source.SourcePatch) =>
      api.json<Source>("PATCH", resourcePath(path, id), { json }),
    rotateSecret: (id: string, json: z.input<typeof source.sourceRotationInput>) =>
      api.json<Source>("POST", resourcePath(path, id, "rotate-secret"), { json }),
    delete: (id: string) => api.json<void>("DELETE", resourcePath(path, id)),
  };
}

function portalLinkMethods(api: Transport) {
  const path = "/portal-links";
  return {
    ...listMethods<portal.PortalLink, z.input<typeof portal.portalLinkQuery>>(api, path),
    create: (json: portal.PortalLinkInput) =>
      api.json<portal.CreatedPortalLink>("POST", path, { json }),
    revoke: (id: string) => api.json<void>("DELETE", resourcePath(path, id)),
  };
}

function listMethods<Item, Query extends object>(api: Transport, path: string) {
  return {
    /** One page, newest first. */
    list: (query?: Query) => api.json<Page<Item>>("GET", path, { query }),
    /** Every match, newest first, for `for await`. */
    iterate: (query?: Query) => api.iterate<Item>(path, query),
  };
}

function readMethods<Item, Query extends object>(api: Transport, path: string) {
  const get = (id: string) => api.json<Item>("GET", resourcePath(path, id));
  return { ...listMethods<Item, Query>(api, path), get };
}

function resourcePath(path: string, id: string, action?: string): string {
  // An empty id, "." or ".." would make the URL resolve to another route.
  if (/^\.{0,2}$/.test(id)) {
    throw new ApiError(`"${id}" is not an id. Check it.`, { code: "invalid_request" });
  }
  return [path, encodeURIComponent(id), action ?? []].flat().join("/");
}
