import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { createServer as createTcpServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A step that leaves the request unanswered. The test can answer it with `arrival.answer`. */
export const HANG = Symbol("hang");

/**
 * A receiver that follows a script: a list of steps whose last repeats, or a function from an
 * arrival to a step. A step is a status, `{ status, headers, body }` or `HANG`.
 */
export async function startReceiver(script = [200], tls = null) {
  const news = new EventEmitter().setMaxListeners(0);
  const receiver = { script, arrivals: [], open: 0, mostOpen: 0, received };

  async function onRequest(request, response) {
    const body = await buffer(request).catch(() => null);
    if (!body) return;

    const { headers, url: path } = request;
    const arrival = {
      at: Date.now(),
      path,
      headers,
      body,
      text: body.toString(),
      response,
      answer,
    };
    const index = receiver.arrivals.push(arrival) - 1;
    receiver.open += 1;
    receiver.mostOpen = Math.max(receiver.mostOpen, receiver.open);

    function answer(step) {
      const { status, headers, body } = typeof step === "number" ? { status: step } : step;
      receiver.open -= 1;
      response.writeHead(status, headers).end(body);
    }

    const steps = receiver.script;
    const step = Array.isArray(steps) ? (steps[index] ?? steps.at(-1)) : steps(arrival, index);
    news.emit("arrival");
    const settled = await step;
    if (settled !== HANG) answer(settled);
  }

  async function received(count = 1) {
    while (receiver.arrivals.length < count) await once(news, "arrival");
    return receiver.arrivals;
  }

  const server = tls ? createSecureServer(tls, onRequest) : createServer(onRequest);
  return Object.assign(receiver, await listen(server, tls ? "https" : "http"));
}

/** A receiver that speaks on the bare socket, once a request has begun to arrive. */
export function startRawReceiver(onData) {
  return listen(createTcpServer((socket) => socket.on("data", (data) => onData(socket, data))));
}

const closers = new Set();

/** Cuts every receiver's connections, so that a gateway has no requests left to wait for. */
export function hangUp() {
  for (const close of closers) close();
  closers.clear();
}

async function listen(server, scheme = "http") {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");

  closers.add(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  onTestFinished(hangUp);

  const { port } = server.address();
  return { port, url: `${scheme}://127.0.0.1:${port}/hooks`, sockets };
}
