import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * Starts a receiver on loopback that records every request. `respond` gets each `{ at, body }`, and
 * returns `{ status, afterMs }`, or null to leave the request hanging.
 */
export async function startReceiver(scope, respond) {
  const receiver = { arrivals: [], concurrent: 0, maxConcurrent: 0 };

  async function onRequest(request, response) {
    const body = await text(request).catch(() => null);
    if (body === null) return;

    const arrival = { at: performance.now(), body, status: null };
    const step = respond(arrival);
    receiver.arrivals.push(arrival);
    if (!step) return;

    arrival.status = step.status;
    receiver.concurrent += 1;
    receiver.maxConcurrent = Math.max(receiver.maxConcurrent, receiver.concurrent);
    if (step.afterMs) await sleep(step.afterMs);
    receiver.concurrent -= 1;
    response.writeHead(step.status).end();
  }

  const server = createServer(onRequest);
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  scope.defer(() => server.close().closeAllConnections());

  return Object.assign(receiver, { url: `http://127.0.0.1:${server.address().port}/hooks` });
}
