import { type JobMethods, type JobOf, jobMethods, runJob, type WaitOptions } from "./jobs.ts";
import { type ClientOptions, readOptions } from "./options.ts";
import { platformMethods } from "./platform.ts";
import { listMethods, readMethods, resourcePath } from "./resources.ts";
import { sendMethods } from "./sending.ts";
import { Transport } from "./transport.ts";
import type {
  BackfillInput,
  BulkCancelInput,
  Caller,
  Cause,
  CountQuery,
  Counts,
  CreatedDestination,
  Delivery,
  DeliveryDetail,
  DeliveryFilter,
  DeliveryQuery,
  Destination,
  DestinationInput,
  DestinationPatch,
  DestinationQuery,
  Event,
  EventPage,
  EventQuery,
  EventSigningInput,
  IdempotencyOptions,
  LaneReport,
  ListedEvent,
  Page,
  PageQuery,
  Preview,
  PreviewInput,
  Purge,
  PurgeInput,
  Receipt,
  Replay,
  ReplayInput,
  ReplayQuery,
  ResponsesQuery,
  RetryPolicy,
  RotationInput,
  Secret,
  SettingsLayers,
  SignedEvent,
  Source,
  SourceInput,
  SourcePatch,
  SourceQuery,
  SourceRotationInput,
  Status,
  TestInput,
  Total,
  Transition,
} from "./types.ts";

export type Client = ReturnType<typeof createClient>;

/** A typed client of a gateway's API. It needs only `fetch`, so it also runs in a browser. */
export function createClient(given: ClientOptions) {
  const options = readOptions(given);
  const api = new Transport(options);
  const jobs = jobMethods(api, options.sendRetries);
  return {
    events: { ...sendMethods(api, options.sendRetries), ...eventMethods(api, jobs) },
    destinations: destinationMethods(api),
    expressions: {
      /** Tries a filter and a transform on an event, and changes nothing. */
      preview: (json: PreviewInput) => api.json<Preview>("POST", "/expressions/preview", { json }),
    },
    deliveries: deliveryMethods(api, jobs),
    jobs,
    replays: replayMethods(api),
    sources: sourceMethods(api),
    ...platformMethods(api),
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
    ...listMethods<ListedEvent, EventQuery>(api, path),
    /** One page, newest first. With `q`, it may be empty and still have a `nextCursor`. */
    list: (query?: EventQuery) => api.json<EventPage>("GET", path, { query }),
    get: (id: string) => api.json<Event>("GET", resourcePath(path, id)),
    payload: (id: string) => api.bytes(resourcePath(path, id, "payload")),
    erasePayload: (id: string) => api.json<void>("DELETE", resourcePath(path, id, "payload")),
    deliver: (id: string, destinationId: string) =>
      api.json<Delivery>("POST", resourcePath(path, id, "deliveries"), {
        json: { destinationId },
      }),
    /** The headers with which a destination would get the event. It sends nothing. */
    sign: (id: string, json: EventSigningInput) =>
      api.json<SignedEvent>("POST", resourcePath(path, id, "sign"), { json }),
    /** Runs as a job, and resolves when that is done. */
    purge: async (input: PurgeInput, options?: WaitOptions<JobOf<"purge">>): Promise<Purge> =>
      runJob(jobs, jobs.create({ ...input, kind: "purge" }), options, () =>
        api.json("POST", `${path}/purge`, { json: input, isBulk: true }),
      ),
  };
}

function destinationMethods(api: Transport) {
  const path = "/destinations";
  const action = (name: string) => (id: string) =>
    api.json<Destination>("POST", resourcePath(path, id, name));

  /** Sends the stored events that the destination matches today and has no delivery of. */
  function backfill(id: string, json: BackfillInput & { dryRun: true }): Promise<Total>;
  function backfill(
    id: string,
    json: BackfillInput & { dryRun?: false },
    options?: IdempotencyOptions,
  ): Promise<Replay>;
  function backfill(
    id: string,
    json: BackfillInput,
    options?: IdempotencyOptions,
  ): Promise<Replay | Total> {
    return api.json("POST", resourcePath(path, id, "backfill"), withKey(json, options));
  }

  return {
    ...readMethods<Destination, DestinationQuery>(api, path),
    create: (json: DestinationInput, options?: IdempotencyOptions) =>
      api.json<CreatedDestination>("POST", path, withKey(json, options)),
    put: (id: string, json: DestinationInput) =>
      api.json<Destination | CreatedDestination>("PUT", resourcePath(path, id), {
        json,
      }),
    update: (id: string, json: DestinationPatch) =>
      api.json<Destination>("PATCH", resourcePath(path, id), { json }),
    delete: (id: string) => api.json<void>("DELETE", resourcePath(path, id)),
    pause: action("pause"),
    disable: action("disable"),
    resume: action("resume"),
    retry: action("retry"),
    backfill,
    /** With `eventType`, it sends that type's example from the catalogue. */
    test: (id: string, json?: TestInput) =>
      api.json<Receipt>("POST", resourcePath(path, id, "test"), { json }),
    secret: (id: string) => api.json<Secret>("GET", resourcePath(path, id, "secret")),
    rotateSecret: (id: string, json: RotationInput = {}, options?: IdempotencyOptions) =>
      api.json<Secret>("POST", resourcePath(path, id, "rotate-secret"), withKey(json, options)),
    lane: (id: string) => api.json<LaneReport>("GET", resourcePath(path, id, "lane")),
    transitions: (id: string, query?: PageQuery) =>
      api.json<Page<Transition>>("GET", resourcePath(path, id, "transitions"), {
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
    api.json<Delivery>("POST", resourcePath(path, id, name));

  return {
    ...listMethods<Delivery, DeliveryQuery>(api, path),
    get: (id: string) => api.json<DeliveryDetail>("GET", resourcePath(path, id)),
    replay: action("replay"),
    retry: action("retry"),
    cancel: action("cancel"),
    eraseResponses: (id: string, query?: ResponsesQuery) =>
      api.json<void>("DELETE", resourcePath(path, id, "responses"), { query }),
    /** Runs as a job, and resolves when that is done. A dry run is one request. */
    cancelMany: async (
      json: BulkCancelInput,
      options?: WaitOptions<JobOf<"cancel">>,
    ): Promise<Total> => {
      const inOneRequest = () => api.json<Total>("POST", `${path}/cancel`, { json, isBulk: true });
      if (json.dryRun) return inOneRequest();
      return runJob(jobs, jobs.create({ ...json, kind: "cancel" }), options, inOneRequest);
    },
    deadLetterSummary: async (query?: DeliveryFilter) =>
      (await api.json<{ data: Cause[] }>("GET", "/dead-letters/summary", { query })).data,
  };
}

function replayMethods(api: Transport) {
  const path = "/replays";

  function create(json: ReplayInput & { dryRun: true }): Promise<Total>;
  function create(
    json: ReplayInput & { dryRun?: false },
    options?: IdempotencyOptions,
  ): Promise<Replay>;
  function create(json: ReplayInput, options?: IdempotencyOptions): Promise<Replay | Total> {
    return api.json("POST", path, withKey(json, options));
  }

  return {
    ...readMethods<Replay, ReplayQuery>(api, path),
    create,
    cancel: (id: string) => api.json<Replay>("POST", resourcePath(path, id, "cancel")),
  };
}

function sourceMethods(api: Transport) {
  const path = "/sources";
  return {
    ...readMethods<Source, SourceQuery>(api, path),
    create: (json: SourceInput, options?: IdempotencyOptions) =>
      api.json<Source>("POST", path, withKey(json, options)),
    put: (id: string, json: SourceInput) =>
      api.json<Source>("PUT", resourcePath(path, id), { json }),
    update: (id: string, json: SourcePatch) =>
      api.json<Source>("PATCH", resourcePath(path, id), { json }),
    rotateSecret: (id: string, json: SourceRotationInput) =>
      api.json<Source>("POST", resourcePath(path, id, "rotate-secret"), { json }),
    delete: (id: string) => api.json<void>("DELETE", resourcePath(path, id)),
  };
}

function withKey(json: object, options: IdempotencyOptions | undefined) {
  return { json, idempotencyKey: options?.idempotencyKey };
}
