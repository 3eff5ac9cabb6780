import type { z } from "zod";
import type * as delivery from "../model/delivery.ts";
import type * as destination from "../model/destination.ts";
import type * as event from "../model/event.ts";
import type { IdempotencyOptions } from "../model/idempotency.ts";
import type { Page, pageQuery } from "../model/page.ts";
import type * as portal from "../model/portal-link.ts";
import type { Caller } from "../model/principal.ts";
import type { Purge, PurgeInput } from "../model/purge.ts";
import type { BackfillInput, Replay, ReplayInput, replayQuery } from "../model/replay.ts";
import type { RetryPolicy } from "../model/retry-policy.ts";
import type { SettingsLayers } from "../model/settings.ts";
import type * as source from "../model/source.ts";
import type { CountQuery, Counts, LaneReport, Status } from "../model/status.ts";
import { type JobMethods, type JobOf, jobMethods, runJob, type WaitOptions } from "./jobs.ts";
import { type ClientOptions, readOptions } from "./options.ts";
import { listMethods, readMethods, resourcePath } from "./resources.ts";
import { sendMethods } from "./sending.ts";
import { Transport } from "./transport.ts";

export type Client = ReturnType<typeof createClient>;

/** A typed client of a gateway's API. It needs only `fetch`, so it also runs in a browser. */
export function createClient(given: ClientOptions) {
  const options = readOptions(given);
  const api = new Transport(options);
  const jobs = jobMethods(api, options.sendRetries);
  return {
    events: { ...sendMethods(api, options.sendRetries), ...eventMethods(api, jobs) },
    destinations: destinationMethods(api),
    deliveries: deliveryMethods(api, jobs),
    jobs,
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

function eventMethods(api: Transport, jobs: JobMethods) {
  const path = "/events";
  return {
    ...listMethods<event.ListedEvent, z.input<typeof event.eventQuery>>(api, path),
    /** One page, newest first. With `q`, it may be empty and still have a `nextCursor`. */
    list: (query?: z.input<typeof event.eventQuery>) =>
      api.json<event.EventPage>("GET", path, { query }),
    get: (id: string) => api.json<event.Event>("GET", resourcePath(path, id)),
    payload: (id: string) => api.bytes(resourcePath(path, id, "payload")),
    deliver: (id: string, destinationId: string) =>
      api.json<delivery.Delivery>("POST", resourcePath(path, id, "deliveries"), {
        json: { destinationId },
      }),
    /** Runs as a job, and resolves when that is done. */
    purge: async (input: PurgeInput, options?: WaitOptions<JobOf<"purge">>): Promise<Purge> =>
      runJob(jobs, jobs.create({ ...input, kind: "purge" }), options, () =>
        api.json("POST", `${path}/purge`, { json: input, isBulk: true }),
      ),
  };
}

function destinationMethods(api: Transport) {
  type Destination = destination.Destination;
  const path = "/destinations";
  const action = (name: string) => (id: string) =>
    api.json<Destination>("POST", resourcePath(path, id, name));

  /** Sends the stored events that the destination matches today and has no delivery of. */
  function backfill(id: string, json: BackfillInput & { dryRun: true }): Promise<delivery.Total>;
  function backfill(
    id: string,
    json: BackfillInput & { dryRun?: false },
    options?: IdempotencyOptions,
  ): Promise<Replay>;
  function backfill(
    id: string,
    json: BackfillInput,
    options?: IdempotencyOptions,
  ): Promise<Replay | delivery.Total> {
    return api.json("POST", resourcePath(path, id, "backfill"), withKey(json, options));
  }

  return {
    ...readMethods<Destination, z.input<typeof destination.destinationQuery>>(api, path),
    create: (json: destination.DestinationInput, options?: IdempotencyOptions) =>
      api.json<destination.CreatedDestination>("POST", path, withKey(json, options)),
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
    backfill,
    test: (id: string) => api.json<event.Receipt>("POST", resourcePath(path, id, "test")),
    secret: (id: string) => api.json<{ secret: string }>("GET", resourcePath(path, id, "secret")),
    rotateSecret: (
      id: string,
      json: z.input<typeof destination.rotationInput> = {},
      options?: IdempotencyOptions,
    ) =>
      api.json<{ secret: string }>(
        "POST",
        resourcePath(path, id, "rotate-secret"),
        withKey(json, options),
      ),
    lane: (id: string) => api.json<LaneReport>("GET", resourcePath(path, id, "lane")),
    transitions: (id: string, query?: z.input<typeof pageQuery>) =>
      api.json<Page<destination.Transition>>("GET", resourcePath(path, id, "transitions"), {
        query,
      }),
    settings: (id: string) => api.json<SettingsLayers>("GET", resourcePath(path, id, "settings")),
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

function deliveryMethods(api: Transport, jobs: JobMethods) {
  const path = "/deliveries";
  const action = (name: string) => (id: string) =>
    api.json<delivery.Delivery>("POST", resourcePath(path, id, name));

  return {
    ...listMethods<delivery.Delivery, z.input<typeof delivery.deliveryQuery>>(api, path),
    get: (id: string) => api.json<delivery.DeliveryDetail>("GET", resourcePath(path, id)),
    replay: action("replay"),
    retry: action("retry"),
    cancel: action("cancel"),
    /** Runs as a job, and resolves when that is done. A dry run is one request. */
    cancelMany: async (
      json: delivery.BulkCancelInput,
      options?: WaitOptions<JobOf<"cancel">>,
    ): Promise<delivery.Total> => {
      const inOneRequest = () =>
        api.json<delivery.Total>("POST", `${path}/cancel`, { json, isBulk: true });
      if (json.dryRun) return inOneRequest();
      return runJob(jobs, jobs.create({ ...json, kind: "cancel" }), options, inOneRequest);
    },
    deadLetterSummary: async (query?: delivery.DeliveryFilter) =>
      (await api.json<{ data: delivery.Cause[] }>("GET", "/dead-letters/summary", { query })).data,
  };
}

function replayMethods(api: Transport) {
  const path = "/replays";

  function create(json: ReplayInput & { dryRun: true }): Promise<delivery.Total>;
  function create(
    json: ReplayInput & { dryRun?: false },
    options?: IdempotencyOptions,
  ): Promise<Replay>;
  function create(
    json: ReplayInput,
    options?: IdempotencyOptions,
  ): Promise<Replay | delivery.Total> {
    return api.json("POST", path, withKey(json, options));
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
    create: (json: source.SourceInput, options?: IdempotencyOptions) =>
      api.json<Source>("POST", path, withKey(json, options)),
    put: (id: string, json: source.SourceInput) =>
      api.json<Source>("PUT", resourcePath(path, id), { json }),
    update: (id: string, json: source.SourcePatch) =>
      api.json<Source>("PATCH", resourcePath(path, id), { json }),
    rotateSecret: (id: string, json: z.input<typeof source.sourceRotationInput>) =>
      api.json<Source>("POST", resourcePath(path, id, "rotate-secret"), { json }),
    delete: (id: string) => api.json<void>("DELETE", resourcePath(path, id)),
  };
}

function withKey(json: object, options: IdempotencyOptions | undefined) {
  return { json, idempotencyKey: options?.idempotencyKey };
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
