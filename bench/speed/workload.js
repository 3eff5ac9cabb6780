import { fork } from "node:child_process";
import { once } from "node:events";
import { Client } from "undici";
import { KEY } from "../../test/support/client.js";
import { orderPayloads } from "./orders.js";

export const ORDERS = orderPayloads(1024);

const CONNECTIONS = 64;
const HEADERS = { authorization: `Bearer ${KEY}`, "content-type": "application/json" };

/** Starts a script that sends its port to its parent once it listens. */
export async function startServer(scope, script, args, execPath = process.execPath) {
  const child = fork(new URL(script, import.meta.url), args.map(String), { execPath });
  scope.defer(() => child.kill("SIGKILL"));
  const [port] = await once(child, "message", { signal: scope.signal });
  return { child, url: `http://127.0.0.1:${port}` };
}

export async function startCountingReceiver(scope, delayMs = 0) {
  const { child, url } = await startServer(scope, "receiver-process.js", [delayMs]);

  /** Resolves when `count` more distinct ids have arrived. */
  function reached(count) {
    child.send(count);
    return once(child, "message", { signal: scope.signal });
  }
  return { url: `${url}/hooks`, pid: child.pid, reached };
}

/**
 * Posts `count` events, one in each request, over 64 connections. Returns events a second, timed
 * from the first request until the receiver has every event.
 */
export async function measureRate({ url, receiver, tenants = 1, payloads }, count) {
  const startedAt = performance.now();
  await Promise.all([post(url, count, tenants, payloads), receiver.reached(count)]);
  return (count * 1000) / (performance.now() - startedAt);
}

export function post(url, count, tenants = 1, payloads = ORDERS) {
  return postAll(url, count, (index) => ({
    path: `/v1/events?type=invoice.paid&tenant=t${index % tenants}`,
    body: payloads[index % payloads.length],
  }));
}

/** `requestOf` gives the `path`, the `body` and any further `headers` of each request. */
export async function postAll(url, count, requestOf) {
  let sent = 0;

  async function keepPosting() {
    const client = new Client(url);
    while (sent < count) {
      sent += 1;
      const { path, body, headers } = requestOf(sent);
      await postOne(client, path, body, headers && { ...HEADERS, ...headers });
    }
    await client.close();
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, keepPosting));
}

export function postOne(client, path, body, headers = HEADERS) {
  return new Promise((resolve, reject) => {
    client.dispatch(
      { path, method: "POST", headers, body },
      {
        onRequestStart() {},
        onResponseStart: (_, status) => status === 202 || reject(new Error(`Answered ${status}`)),
        onResponseData() {},
        onResponseEnd: resolve,
        onResponseError: (_, error) => reject(error),
      },
    );
  });
}
