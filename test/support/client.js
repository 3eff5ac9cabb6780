import { setTimeout as sleep } from "node:timers/promises";

export const KEY = "a-key-for-tests-only";

/** Polls until `read` gives something truthy. The test's own timeout is the limit on the wait. */
export async function eventually(read, timeoutMs = 45_000) {
  const startedAt = Date.now();
  for (let waitedMs = 0; waitedMs < timeoutMs; waitedMs = Date.now() - startedAt) {
    const value = await read();
    if (value) return value;
    // Asking less often during a long wait leaves the processor to what is being waited for.
    await sleep(Math.min(15 + waitedMs / 4, 100));
  }
  throw new Error(`Never became true: ${read}`);
}

/** The API at `url`, with shorthands for what nearly every test does. */
export function clientOf(url, key = KEY) {
  async function request(method, path, body, headers = {}) {
    const isRaw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
    const all = { authorization: `Bearer ${key}`, "content-type": "application/json", ...headers };
    const response = await fetch(url + path, {
      method,
      headers: Object.entries(all).filter(([, value]) => value !== null),
      body: isRaw ? body : JSON.stringify(body),
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJson = response.headers.get("content-type")?.includes("json");
    const parsed = isJson ? JSON.parse(bytes.toString()) : null;
    return { status: response.status, headers: response.headers, bytes, body: parsed };
  }

  async function succeed(...args) {
    const { status, body } = await request(...args);
    if (status >= 300) throw new Error(`${args[0]} ${args[1]}: ${status} ${body?.detail}`);
    return body;
  }

  const client = {
    url,
    request,
    get: (path) => succeed("GET", path),
    post: (path, body) => succeed("POST", path, body),
    put: (path, body) => succeed("PUT", path, body),
    delete: (path) => succeed("DELETE", path),
    patch: (path, body) => succeed("PATCH", path, body),

    addDestination: (receiver, fields = {}) =>
      succeed("POST", "/v1/destinations", { url: receiver.url, ...fields }),

    send(body = "{}", query = {}, headers = {}) {
      const parameters = new URLSearchParams({ type: "thing.happened", ...query });
      return succeed("POST", `/v1/events?${parameters}`, body, headers);
    },

    /** Sends `count` events whose bodies are 0, 1, 2 and so on. */
    async sendMany(count, fieldsOf = () => ({})) {
      const events = Array.from({ length: count }, (_, index) => ({
        type: "thing.happened",
        body: String(index),
        ...fieldsOf(index),
      }));
      return (await succeed("POST", "/v1/events/batch", { events })).data;
    },

    deliveries: async (query = {}) =>
      (await client.get(`/v1/deliveries?${new URLSearchParams({ limit: 1000, ...query })}`)).data,

    /** An event's one delivery with its history, once `condition` holds of it. */
    async delivery(event, condition = () => true) {
      const [{ id }] = await client.deliveries({ eventId: event.id });
      return eventually(async () => {
        const delivery = await client.get(`/v1/deliveries/${id}`);
        return condition(delivery) && delivery;
      });
    },

    finished: (event) => client.delivery(event, ({ status }) => status !== "pending"),
    attempted: (event, count = 1) => client.delivery(event, (d) => d.attemptCount >= count),
    drained: () => eventually(async () => !(await client.deliveries({ status: "pending" })).length),
  };
  return client;
}
