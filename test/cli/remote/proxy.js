import { buffer } from "node:stream/consumers";
import { HANG, startReceiver } from "../../support/receiver.js";

/**
 * A proxy for POSTs to a gateway. Each request takes the next action, and the last action repeats:
 * "pass", "lose" (the gateway handles the request, but its response is dropped) or a response to
 * send without asking the gateway.
 */
export async function startProxy(gateway, actions) {
  const proxy = await startReceiver(async ({ path, headers, body, response }, index) => {
    const action = actions[index] ?? actions.at(-1);
    if (typeof action !== "string") return action;

    // `fetch` sets content-length itself, and rejects a second one once undici is loaded.
    const { "content-length": _, ...passed } = headers;
    const answer = await fetch(gateway.url + path, { method: "POST", headers: passed, body });
    const step = { status: answer.status, body: await buffer(answer.body) };
    if (action === "pass") return step;
    response.destroy();
    return HANG;
  });
  return { arrivals: proxy.arrivals, url: new URL(proxy.url).origin };
}
