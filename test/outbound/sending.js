import { onTestFinished } from "vitest";
import { parseNetwork } from "../../src/outbound/address-guard.ts";
import { Sender } from "../../src/outbound/sender.ts";
import { startRawReceiver } from "../support/receiver.js";

const SECRET = `whsec_${Buffer.alloc(24, 1).toString("base64")}`;

export const NO_CONTENT = "HTTP/1.1 204 No Content\r\n\r\n";

/** A `Sender` that may reach loopback, as a function of a URL and what differs from the usual. */
export function newSender({ resolve, logger, descriptorLimit } = {}) {
  const sender = new Sender([parseNetwork("127.0.0.0/8")], { resolve, logger, descriptorLimit });
  onTestFinished(() => sender.close());

  function send(url, { body = "{}", timeoutMs = 50_000, target, event } = {}) {
    return sender.send({
      attempt: 1,
      leasedAt: Date.now(),
      timeoutMs,
      target: { url, headers: {}, secret: SECRET, retiring: [], ...target },
      event: { id: "evt_1", type: "a.b", createdAt: 0, payload: Buffer.from(body), ...event },
    });
  }
  return Object.assign(send, { maxSockets: sender.maxSockets });
}

/** A raw receiver that calls `answer` with the socket once the body `{}` has arrived. */
export function startAnswering(answer) {
  return startRawReceiver((socket, data) => data.toString().endsWith("{}") && answer(socket));
}

export function closed(socket) {
  return socket.closed || new Promise((resolve) => socket.once("close", resolve));
}
