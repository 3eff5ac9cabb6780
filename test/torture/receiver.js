import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Webhook } from "standardwebhooks";
import { seededRandom } from "../support/random.js";
import { payloadOf, serialOf } from "./payload.js";

/**
 * Starts a receiver that follows the destination's script and passes each request to `onArrival`.
 */
export async function startReceiver(destination, seed, onArrival) {
  const secret = `whsec_${randomBytes(24).toString("base64")}`;
  const webhook = new Webhook(secret);
  const receiver = { secret, isDown: false, requests: 0, firstAttempts: 0 };

  function receive({ headers }, body, response) {
    const described = describeRequest(headers, body, webhook, destination.bodyOf);
    const arrival = { destinationId: destination.id, ...described };
    const { serial, attempt } = arrival;
    receiver.requests += 1;
    if (attempt === 1) receiver.firstAttempts += 1;
    onArrival(arrival);

    const random = seededRandom(`${seed} ${destination.id} ${serial} ${attempt}`);
    const step = destination.script({ attempt, random, isDown: receiver.isDown });
    if (step.afterMs) setTimeout(() => answer(arrival, step, response), step.afterMs);
    else if (step.status) answer(arrival, step, response);
  }

  // Keep idle connections open, so that only an injected fault can cause a connection reset.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => receive(request, Buffer.concat(chunks), response));
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");

  return Object.assign(receiver, {
    url: `http://127.0.0.1:${server.address().port}/hooks`,
    cutConnections: () => server.closeAllConnections(),
    close: () => server.close().closeAllConnections(),
  });
}

function describeRequest(headers, body, webhook, bodyOf = payloadOf) {
  const serial = serialOf(body);
  return {
    serial,
    webhookId: headers["webhook-id"],
    attempt: Number(headers["reknock-attempt"]),
    at: Date.now(),
    isIntact: serial !== null && body.equals(Buffer.from(bodyOf(serial))),
    isSigned: hasValidSignature(webhook, body, headers),
    status: null,
    answeredAt: null,
    retryAfterMs: null,
  };
}

function hasValidSignature(webhook, body, headers) {
  try {
    webhook.verify(body, headers);
    return true;
  } catch {
    return false;
  }
}

/** `answeredAt` is set before the response is sent, so the gateway cannot have seen it earlier. */
function answer(arrival, { status, retryAfterMs = null }, response) {
  Object.assign(arrival, { status, retryAfterMs, answeredAt: Date.now() });
  response.writeHead(status, retryAfterMs ? { "retry-after": retryAfterMs / 1000 } : {}).end();
}
