import { buffer } from "node:stream/consumers";
import { HANG, startReceiver } from "../../support/receiver.js";

/**
 * Stands before a gateway, for POSTs. Each gets the next fate, and the last repeats: "pass", "lose"
 * (the gateway acts, and its answer is cut off) or an answer to give in the gateway's place.
 */
export async function startProxy(gateway, fates) {
  const proxy = await startReceiver(async ({ path, headers, body, response }, index) => {
    const fate = fates[index] ?? fates.at(-1);
    if (typeof fate !== "string") return fate;

    // `fetch` gives the length itself, and refuses a second one once the undici package is loaded.
    const { "content-length": _, ...passed } = headers;
    const answer = await fetch(gateway.url + path, { method: "POST", headers: passed, body });
    const step = { status: answer.status, body: await buffer(answer.body) };
    if (fate === "pass") return step;
    response.destroy();
    return HANG;
  });
  return { arrivals: proxy.arrivals, url: new URL(proxy.url).origin };
}
