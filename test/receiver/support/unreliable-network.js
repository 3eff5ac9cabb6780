import { EventEmitter, once } from "node:events";
import { buffer } from "node:stream/consumers";
import { Agent } from "undici";
import { onTestFinished } from "vitest";
import { seededRandom } from "../../support/random.js";
import { serve } from "./consumer.js";

const FAULT_RATES = { "lose-acknowledgement": 0.05, duplicate: 0.05, "throw-midway": 0.02 };

/**
 * A proxy between the gateway and the consumers that injects faults. The seed picks the fault for
 * each request. `plannedFaults` maps an event's number to the fault for its first request.
 */
export async function startUnreliableNetwork({ consumers, seed, plannedFaults }) {
  const agent = new Agent();
  onTestFinished(() => agent.destroy());
  const emitter = new EventEmitter();
  const requestCounts = new Map();
  const counts = {};

  function count(what) {
    counts[what] = (counts[what] ?? 0) + 1;
  }

  function planRequest(number) {
    const earlier = requestCounts.get(number) ?? 0;
    requestCounts.set(number, earlier + 1);
    emitter.emit("request");

    const random = seededRandom(`${seed} ${number} ${earlier}`);
    const pickConsumer = () => consumers[Math.floor(random() * consumers.length)];
    const planned = earlier === 0 ? plannedFaults.get(number) : undefined;
    const fault = planned ?? Object.keys(FAULT_RATES).find((name) => random() < FAULT_RATES[name]);
    const copies = fault === "duplicate" ? 3 : 1;
    return { fault, targets: Array.from({ length: copies }, pickConsumer) };
  }

  async function forward(consumer, headers, body) {
    const { url } = await consumer.running;
    const answer = await agent.request({ origin: url, path: "/", method: "POST", headers, body });
    const text = await answer.body.text();
    count(`${answer.statusCode} ${text}`);
    return { status: answer.statusCode, retryAfter: answer.headers["retry-after"], text };
  }

  async function relay(request, response) {
    const body = await buffer(request);
    const { fault, targets } = planRequest(JSON.parse(body).number);
    count("requests");
    if (fault) count(fault);

    // The gateway gets the first response, so acknowledging a duplicate too early loses the event.
    const headers = { ...request.headers, "x-fault": fault };
    const answer = await Promise.any(targets.map((target) => forward(target, headers, body)));
    if (fault === "lose-acknowledgement") return response.destroy();

    if (answer.retryAfter) response.setHeader("retry-after", answer.retryAfter);
    response.writeHead(answer.status).end(answer.text);
  }

  /** Resolves once `events` distinct events have passed through. */
  async function waitForEvents(events) {
    while (requestCounts.size < events) await once(emitter, "request");
  }

  const url = await serve((request, response) => {
    relay(request, response).catch(() => response.destroy());
  });
  return { url, counts, waitForEvents };
}
